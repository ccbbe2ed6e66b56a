//! End-to-end tests of the `agon` command. They share one binary, since each binary links wasmtime.

mod support;

mod bench;
mod bots;
mod careless;
mod check;
mod class;
mod games;
mod new_bot;
mod play;
mod realtime;
mod referee;
mod replay;
mod search;
mod snake;
mod snake_model;
mod store;
mod tournament;
mod usage;
mod viewer;
mod walk;
mod workers;
