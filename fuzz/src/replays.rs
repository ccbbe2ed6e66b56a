//! Any file is refused as a replay, or can be shown in every way.

use std::cell::RefCell;
use std::sync::Arc;

use agon_core::{Game, Playback, Replay, Source};
use agon_runner::result::MatchResult;
use agon_viewer::{self as viewer, Audience};

/// Compiling takes longer than all the rest, and most inputs share their rules.
fn compile(source: &Source) -> Option<Arc<dyn Game>> {
    thread_local!(static KNOWN: RefCell<Vec<Arc<dyn Game>>> = RefCell::default());
    KNOWN.with_borrow_mut(|known| {
        if let Some(game) = known.iter().find(|game| game.info().source == *source) {
            return Some(game.clone());
        }
        known.truncate(100);
        known.push(agon_runner::rules::compile(source.clone()).ok()?);
        known.last().cloned()
    })
}

pub fn replay(bytes: &[u8]) {
    let Ok(Replay { source, record }) = Replay::from_bytes(bytes) else { return };
    let Some(game) = compile(&source) else { return };
    if Playback::verify(&*game, &mut *game.machine(), &record).is_ok() {
        serde_json::to_string(&MatchResult::of(game.info(), &record)).expect("it is plain data");
        agon_runner::page(&*game, &record, Audience::Authors).expect("it was verified");
        let _ = viewer::svg(&*game, &record, record.steps / 2, Some(0));
    }
}
