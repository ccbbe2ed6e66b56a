//! A little random play, to learn what a game's rules do not declare.

use std::ops::ControlFlow;

use agon_core::{Chance, Game, Machine, Move, Seats, Seed};

/// Shows `visit` up to `count` states, which are always the same ones. A fault in the rules only
/// ends the play early, with `None`: it is for a match to report.
pub fn visit_states(
    game: &dyn Game,
    count: usize,
    mut visit: impl FnMut(&mut dyn Machine) -> ControlFlow<()>,
) -> Option<()> {
    let mut machine = game.machine();
    let (mut chance, mut stream) = (Chance::of_match(Seed(0)), Seed(0).stream("layout", 0));
    let mut moves = vec![Move::default(); game.info().seats.len()];
    for step in 0..count {
        if step == 0 || machine.is_terminal() {
            machine.start(&mut chance).ok()?;
        } else {
            for seat in machine.acting().iter() {
                moves[seat] = machine.random_move(seat, &mut stream).ok()??;
            }
            machine.step(&moves, Seats::NONE, &mut chance).ok()?;
        }
        visit(&mut *machine).continue_value()?;
    }
    Some(())
}
