//! When a tie is over, and which of its matches share a seed.

use serde::Serialize;

/// How many more pairs of matches a level tie gets.
pub const EXTRA_PAIRS: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DecidedBy {
    Matches,
    ExtraMatches,
    /// It was still level after the extra matches, so the better seed went on.
    Seeding,
}

/// How many more matches a tie is sure to need, when one bot has won `lead` more of those `played`.
pub fn matches_needed(best_of: u32, played: u32, lead: u32) -> u32 {
    match played.checked_sub(best_of) {
        None => (best_of - played).checked_sub(lead).map_or(0, |slack| slack / 2 + 1),
        Some(extra) if extra % 2 == 1 => 1,
        Some(extra) if lead == 0 && extra < 2 * EXTRA_PAIRS => 2,
        Some(_) => 0,
    }
}

/// The pair that the match at `index` belongs to, and whether it is the second of that pair. Extra
/// matches start a new pair.
pub fn pair_of(best_of: u32, index: u32) -> (u32, bool) {
    let index = if index < best_of { index } else { index + best_of % 2 };
    (index / 2, index % 2 == 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many matches are played, if they go to `a`, to `b` or to nobody in this order.
    fn length(best_of: u32, results: &str) -> usize {
        let mut played = 0;
        loop {
            let wins = |bot| results[..played].matches(bot).count() as u32;
            match matches_needed(best_of, played as u32, wins('a').abs_diff(wins('b'))) {
                0 => return played,
                more => played += more as usize,
            }
        }
    }

    #[test]
    fn a_tie_ends_when_it_is_decided_and_extra_matches_come_in_pairs() {
        let cases = [
            (1, "a", 1),
            (3, "aa", 2),
            (3, "aba", 3),
            (4, "aaa", 3),
            (4, "aa-", 3),
            (4, "aab-", 4),
            (2, "aba-", 4),
            (3, "ab-abbb", 7),
            (2, "------", 6),
        ];
        for (best_of, results, expected) in cases {
            assert_eq!(length(best_of, results), expected, "{results}");
        }
        let pairs = [0, 1, 2, 3, 4].map(|index| pair_of(3, index));
        assert_eq!(pairs, [(0, false), (0, true), (1, false), (2, false), (2, true)]);
    }
}
