//! End-to-end tests of the `agon` command. They share one binary, since each binary links wasmtime.

mod support;

mod usage;
