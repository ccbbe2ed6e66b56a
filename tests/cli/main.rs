//! End-to-end tests of the `agon` command. They share one binary, since each binary links wasmtime.

mod support;

mod bots;
mod careless;
mod play;
mod realtime;
mod replay;
mod store;
mod tournament;
mod usage;
mod workers;
