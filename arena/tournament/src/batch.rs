//! Plays a list of matches into a store.

use std::sync::Arc;

use agon_core::Game;
use agon_runner::play::{MatchJob, Played, RunError, Setup, play_many_watched};

use crate::key::Key;
use crate::row_writer::RowWriter;
use crate::store::{Row, Store, StoreError};

/// `watch` is told `true` when a match has ended, and `false` for each second in which none has.
pub fn play_batch<E: From<StoreError> + From<RunError>>(
    game: &Arc<dyn Game>,
    setup: Setup,
    threads: usize,
    jobs: Vec<(Key, MatchJob)>,
    store: &Store,
    mut watch: impl FnMut(bool),
) -> Result<(), E> {
    let digest = |key, played: Played| Row::new(key, &played, setup.stall);
    let (mut writer, threads) = (RowWriter::new(store), threads.min(jobs.len()));
    let played = play_many_watched(game, setup, threads, jobs.into_iter(), digest, |row| {
        watch(row.is_some());
        writer.push(row)
    });
    writer.finish()?;
    Ok(played?)
}
