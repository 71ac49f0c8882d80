"""The Activity screen: what agents were given and what they did."""
