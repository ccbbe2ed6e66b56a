//! End-to-end tests of the `agon` command. They share one binary, since each binary links wasmtime.

mod support;

mod bench;
mod bots;
mod careless;
mod check;
mod class;
mod course;
mod editors;
mod forged_replays;
mod game_bots;
mod game_manual;
mod games;
mod gdl;
mod host;
mod links;
mod names;
mod new_bot;
mod new_game;
mod openings;
mod play;
mod positions;
mod realtime;
mod referee;
mod released_replays;
mod replay;
mod scenarios;
mod search;
#[cfg(unix)]
mod serve;
mod snake;
mod snake_model;
mod store;
mod tournament;
mod usage;
mod viewer;
mod viewer_audience;
mod walk;
mod workers;
