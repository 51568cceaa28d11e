//! The derives, as a user meets them.

mod shapes;
