//! From steps to operators, shapes and lines of Python.

mod arguments;
mod findings;
mod ranks;
mod shapes;
mod steps;
mod tables;
mod window;
mod xplane;
