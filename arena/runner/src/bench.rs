//! Measures how fast a game's rules run.

use std::time::{Duration, Instant};

use agon_core::{Game, Limits, RuleError, Seed};

/// Fewer playouts than this leave part of a batch idle.
const BATCH: u64 = 512;

/// Some random matches, and the time that they took with their set-up.
#[derive(Clone, Copy, Debug)]
pub struct Measurement {
    pub playouts: u64,
    pub steps: u64,
    pub time: Duration,
}

impl Measurement {
    pub fn playouts_per_second(&self) -> f64 {
        self.playouts as f64 / self.time.as_secs_f64()
    }

    pub fn steps_per_second(&self) -> f64 {
        self.steps as f64 / self.time.as_secs_f64()
    }

    pub fn mean_length(&self) -> f64 {
        self.steps as f64 / self.playouts as f64
    }
}

/// Plays random matches on this thread for about `time`, each from an initial state of its own.
pub fn measure(game: &dyn Game, time: Duration, batched: bool) -> Result<Measurement, RuleError> {
    let (mut machine, mut stream) = (game.machine(), Seed(0).stream("bench", 0));
    let mut play = |playouts| -> Result<Measurement, RuleError> {
        let began = Instant::now();
        let played =
            machine.random_matches(playouts, Limits::DEFAULT.steps, batched, &mut stream)?;
        Ok(Measurement { playouts, steps: played.steps, time: began.elapsed() })
    };
    // The first call may prepare the rules for playouts, which is part of loading them.
    play(1)?;
    let began = Instant::now();
    // A round doubles until it is worth timing, and is then repeated.
    let is_too_small = |round: &Measurement| {
        round.time < time / 50 && round.playouts < 1 << 40 || batched && round.playouts < BATCH
    };
    let mut totals = play(1)?;
    while is_too_small(&totals) && began.elapsed() < time {
        totals = play(2 * totals.playouts)?;
    }
    let size = totals.playouts;
    while began.elapsed() < time {
        let round = play(size)?;
        totals.playouts = totals.playouts.saturating_add(round.playouts);
        totals.steps += round.steps;
        totals.time += round.time;
    }
    Ok(Measurement { time: totals.time.max(Duration::from_nanos(1)), ..totals })
}
