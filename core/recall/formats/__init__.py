"""The shape of every stored file, whether recall, the PHP tool or a person writes it."""
