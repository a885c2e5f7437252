"""Describes and runs Python tool files. It needs only the standard library of Python 3.9."""
