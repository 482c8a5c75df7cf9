//! The rules that a skeleton is checked against.
