"""Recipes: prompt templates with typed arguments."""
