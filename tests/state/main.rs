//! Typed state, an example for each rule of `docs/state.md`.

mod budget;
mod emitters;
mod frames;
mod game;
mod limits;
mod older_clients;
mod pitfalls;
mod routes;
mod setting;
mod views;
mod visibility;
