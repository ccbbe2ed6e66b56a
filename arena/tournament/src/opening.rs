//! How long a game's openings are, and which one a seed gives.

use agon_core::{Chance, Game, Limits, Machine, Move, RuleError, Seats, Seed};

/// An opening is long enough once there are about this many different ones.
const ENOUGH_OPENINGS: f64 = 1000.0;
const LONGEST: usize = 20;
/// An opening takes at most this part of a match, so that the bots decide it.
const PART_OF_A_MATCH: usize = 3;
const SAMPLE_MATCHES: u64 = 15;

/// The length of the openings that a game gets by default. It follows from the rules alone.
///
/// A game with chance varies by itself. A puzzle for one gets none, since a random move may make
/// it unsolvable.
pub fn usual_steps(game: &dyn Game, limits: Limits) -> u8 {
    if game.info().has_chance || game.info().seats.len() == 1 {
        return 0;
    }
    let (mut machine, mut legal) = (game.machine(), Vec::new());
    let horizon = limits.steps.min((LONGEST * PART_OF_A_MATCH) as u32);
    // For each random match and each of its steps, the product of the choices so far. Its mean
    // estimates the number of openings of that length (Knuth's estimator).
    let sample = |index| {
        let mut products = vec![1.0];
        let count_choices = |machine: &mut dyn Machine, _: &[Move]| {
            let mut product = products[products.len() - 1];
            for seat in machine.acting().iter() {
                machine.legal(seat, &mut legal)?;
                product *= legal.len() as f64;
            }
            products.push(product);
            Ok(())
        };
        // Rules that fail are reported by the matches in which they do.
        let _ = walk(game, &mut *machine, Seed(0).derive("sample", index), horizon, count_choices);
        products
    };
    let mut matches: Vec<Vec<f64>> = (0..SAMPLE_MATCHES).map(sample).collect();
    matches.sort_by_key(Vec::len);
    let longest = (matches[matches.len() / 2].len() - 1) / PART_OF_A_MATCH;
    let openings = |steps: usize| {
        let products = matches.iter().map(|products| products[steps.min(products.len() - 1)]);
        products.sum::<f64>() / matches.len() as f64
    };
    (0..longest).find(|steps| openings(*steps) >= ENOUGH_OPENINGS).unwrap_or(longest) as u8
}

/// The moves of the seed's opening, as far as the rules let it go.
pub(crate) fn moves(game: &dyn Game, machine: &mut dyn Machine, seed: Seed) -> Vec<Move> {
    let mut all = Vec::new();
    if seed.opening_steps() > 0 {
        let _ = walk(game, machine, seed, seed.opening_steps(), |_, moves| {
            all.extend(moves);
            Ok(())
        });
    }
    all
}

/// Plays up to `steps` as the seed's opening does, and calls `visit` before each with its moves.
fn walk(
    game: &dyn Game,
    machine: &mut dyn Machine,
    seed: Seed,
    steps: u32,
    mut visit: impl FnMut(&mut dyn Machine, &[Move]) -> Result<(), RuleError>,
) -> Result<(), RuleError> {
    let mut chance = Chance::of_match(seed);
    machine.start(&mut chance)?;
    for step in 1..=steps {
        if machine.is_terminal() {
            break;
        }
        let mut moves = vec![Move::default(); game.info().seats.len()];
        for seat in machine.acting().iter() {
            let Some(mv) = seed.opening_move(machine, seat, step)? else { return Ok(()) };
            moves[seat] = mv;
        }
        visit(machine, &moves)?;
        machine.step(&moves, Seats::NONE, &mut chance)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_games_for_several_without_chance_get_openings_and_short_games_short_ones() {
        let steps =
            |name| usual_steps(&*agon_runner::rules::load(name, &[]).unwrap(), Limits::DEFAULT);
        let games = ["connect4", "tictactoe", "tictactoe_gdl", "snake", "river"];
        assert_eq!(games.map(steps), [4, 2, 2, 0, 0]);
    }
}
