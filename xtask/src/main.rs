//! The tasks that keep the course true.

fn main() {}
