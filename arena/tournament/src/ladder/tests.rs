//! Simulated bots, each of which wins a known share of its matches at each rung.

use std::cmp::Ordering;
use std::convert::Infallible;

use super::*;
use crate::ratings::Duels;

/// The usual ladder of `random` and these many other bots, for two seats.
fn ladder(others: u8) -> Ladder {
    let points = 9000 / (u32::from(others) + 1);
    let rung = |at: u8| Rung { name: at.to_string(), files: [at; 32], points };
    Ladder {
        rules: [0; 32],
        seats: 2,
        seed: Seed(0),
        opening: 0,
        works: 1000,
        rungs: (0..=others).map(rung).collect(),
        scale: Scale::AboveRandom { needed: 50 },
        random: [0; 32],
    }
}

/// Deals in which a bot wins each match with the chance, in percent, that it has at that rung.
fn deals(chances: &[u64], seed: Seed) -> impl sampling::AddDeal<Infallible> {
    let mut stream = seed.stream("results", 0);
    move |rung: usize, _, record: &mut RungRecord| {
        let mut duels = Duels::default();
        for _ in 0..2 {
            let wins = stream.below(100) < chances[rung];
            duels.note(if wins { Ordering::Greater } else { Ordering::Less });
        }
        (record.matches, record.moved) = (record.matches + 2, true);
        record.add_deal(duels);
        Ok(true)
    }
}

/// The points out of 100, and the matches that they took.
fn grade(random: &[u64], bot: &[u64], seed: Seed) -> (f64, u64) {
    let ladder = ladder(random.len() as u8 - 1);
    let Ok(baseline) = ladder.sample_baseline(deals(random, seed.derive("random", 0)));
    let Ok(result) = ladder.sample_bot(&ladder.bands(&baseline.unwrap()), deals(bot, seed));
    let result = result.unwrap();
    let earned = |((record, band), rung): (&(RungRecord, Band), &Rung)| {
        f64::from(rung.points) / 100.0 * band.earned(record.share())
    };
    let points: f64 = result.rungs.iter().zip(&ladder.rungs).map(earned).sum();
    (10.0 + points, result.total(|record| record.matches))
}

#[test]
fn another_seed_moves_95_percent_of_grades_by_under_5_points() {
    let cases: [(&[u64], &[u64]); 6] = [
        (&[50, 1], &[70, 4]),
        (&[50, 1], &[92, 8]),
        (&[50, 1], &[99, 30]),
        (&[50, 1], &[100, 52]),
        (&[50, 8, 3, 2], &[85, 40, 25, 10]),
        (&[50, 25], &[65, 40]),
    ];
    let mut moved = Vec::new();
    for (case, (random, bot)) in cases.into_iter().enumerate() {
        let points = |trial| grade(random, bot, Seed(case as u128).derive("trial", trial)).0;
        moved
            .push((0..200).filter(|at| (points(2 * at) - points(2 * at + 1)).abs() >= 5.0).count());
    }
    println!("Of 200 pairs of seeds, these moved each grade by 5 or more: {moved:?}");
    assert!(moved.iter().sum::<usize>() <= 200 * cases.len() / 20, "{moved:?}");
    assert!(moved.iter().all(|count| *count <= 20), "{moved:?}");
}

#[test]
fn a_bot_as_good_as_random_earns_at_most_a_fifth_on_every_seed() {
    for random in [&[50, 1][..], &[50, 8, 3, 2], &[50, 40], &[50, 50]] {
        let best = (0..100).map(|seed| grade(random, random, Seed(seed)).0).fold(0.0, f64::max);
        assert!(best <= 20.0, "{best} for {random:?}");
    }
}

#[test]
fn a_clear_result_takes_few_matches() {
    let ((top, few), (_, many)) =
        (grade(&[50, 1], &[100, 95], Seed(1)), grade(&[50, 1], &[75, 25], Seed(1)));
    assert!(top == 100.0 && few < 100 && many > 1000, "{top} from {few}, and {many}");
}
