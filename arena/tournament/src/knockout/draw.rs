//! Who meets whom in a knockout. It follows from the number of bots alone.

use serde::Serialize;

use super::Elimination;

/// Where a tie's bot comes from. Seeds and ties are counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Seed(usize),
    WinnerOf(usize),
    LoserOf(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Section {
    /// Bots that have lost no tie.
    Upper,
    /// In a double elimination, bots that have lost one.
    Lower,
    /// In a double elimination, the winners of the other two sections.
    Final,
}

pub struct Pairing {
    pub section: Section,
    pub round: u32,
    pub title: String,
    pub origins: [Origin; 2],
}

/// A place that is empty gives its opponent a bye.
type Places = Vec<Option<Origin>>;

/// The ties of two or more `bots`, in the order of play.
///
/// A double elimination ends in two finals. The second is played only if the lower section's winner
/// takes the first.
pub fn pairings(bots: usize, elimination: Elimination) -> Vec<Pairing> {
    let mut all = Vec::new();
    let place = |seed: usize| (seed <= bots).then_some(Origin::Seed(seed));
    let mut upper: Places = seed_order(bots.next_power_of_two()).into_iter().map(place).collect();
    let mut lower = Places::new();
    for round in 0..upper.len().ilog2() {
        let title = match (elimination, upper.len()) {
            (Elimination::Double, _) => format!("Upper round {}", round + 1),
            (_, 2) => "Final".to_owned(),
            (_, 4) => "Semi-final".to_owned(),
            (_, 8) => "Quarter-final".to_owned(),
            _ => format!("Round {}", round + 1),
        };
        let mut losers;
        (upper, losers) = add_round(&mut all, Section::Upper, &upper, |_| title.clone());
        if elimination == Elimination::Single {
            continue;
        }
        let mut lower_round = |places: &Places| {
            add_round(&mut all, Section::Lower, places, |round| format!("Lower round {round}")).0
        };
        // Losers come down on the far side, so that two bots meet again as late as they can.
        if round % 2 == 1 {
            losers.reverse();
        }
        lower = match round {
            0 => losers,
            _ => lower_round(&losers.into_iter().zip(lower).flat_map(<[_; 2]>::from).collect()),
        };
        if lower.len() > 1 {
            lower = lower_round(&lower);
        }
    }
    if elimination == Elimination::Double {
        let finalists = [upper, lower].concat();
        let (winner, loser) = add_round(&mut all, Section::Final, &finalists, |_| "Final".into());
        add_round(&mut all, Section::Final, &[winner, loser].concat(), |_| "Second final".into());
    }
    all
}

/// Pairs neighbouring places, and gives the places of the winners and those of the losers.
fn add_round(
    all: &mut Vec<Pairing>,
    section: Section,
    places: &[Option<Origin>],
    title: impl Fn(u32) -> String,
) -> (Places, Places) {
    let round = 1 + all.iter().rfind(|tie| tie.section == section).map_or(0, |tie| tie.round);
    let pair = |pair: &[Option<Origin>; 2]| match *pair {
        [Some(first), Some(second)] => {
            all.push(Pairing { section, round, title: title(round), origins: [first, second] });
            (Some(Origin::WinnerOf(all.len())), Some(Origin::LoserOf(all.len())))
        }
        [first, second] => (first.or(second), None),
    };
    places.as_chunks().0.iter().map(pair).unzip()
}

/// The seeds from the top of the bracket to its bottom, so that the best meet last.
fn seed_order(size: usize) -> Vec<usize> {
    if size == 1 {
        return vec![1];
    }
    seed_order(size / 2).into_iter().flat_map(|seed| [seed, size + 1 - seed]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The winner and the loser of each tie, if the better seed always wins.
    fn results(pairings: &[Pairing]) -> Vec<(usize, usize)> {
        let mut results = Vec::<(usize, usize)>::new();
        for pairing in pairings {
            let [a, b] = pairing.origins.map(|origin| match origin {
                Origin::Seed(seed) => seed,
                Origin::WinnerOf(tie) => results[tie - 1].0,
                Origin::LoserOf(tie) => results[tie - 1].1,
            });
            results.push((a.min(b), a.max(b)));
        }
        results
    }

    #[test]
    fn the_best_seeds_get_the_byes_and_meet_last() {
        assert_eq!(results(&pairings(5, Elimination::Single)), [(4, 5), (1, 4), (2, 3), (1, 2)]);
    }

    #[test]
    fn every_bot_but_the_champion_loses_as_often_as_the_elimination_says() {
        for bots in 2..70 {
            for (elimination, lives) in [(Elimination::Single, 1), (Elimination::Double, 2)] {
                let mut results = results(&pairings(bots, elimination));
                // Nobody beats the first seed, so there is no second final.
                results.truncate(results.len() + 1 - lives);
                let mut losses = vec![0; bots + 1];
                for (winner, loser) in &results {
                    assert!(winner != loser && losses[*winner].max(losses[*loser]) < lives);
                    losses[*loser] += 1;
                }
                assert!(losses[2..].iter().all(|lost| *lost == lives), "{bots} bots");
                assert_eq!(results.last(), Some(&(1, 2)));
            }
        }
    }
}
