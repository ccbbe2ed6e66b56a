use agon_core::Stream;

use super::*;

fn finishes(ranks: &[(usize, u32)]) -> impl Iterator<Item = Finish> {
    ranks.iter().map(|&(bot, rank)| Finish { bot, rank, score: Score::default(), repeat: false })
}

fn uniform(stream: &mut Stream) -> f64 {
    (stream.below(1 << 52) as f64 + 0.5) / (1u64 << 52) as f64
}

/// The best of strengths plus this noise is drawn as Plackett and Luce say.
fn gumbel(stream: &mut Stream) -> f64 {
    -(-uniform(stream).ln()).ln()
}

/// A simulated tournament among bots of known strength.
#[derive(Clone, Copy, Debug)]
struct Field {
    bots: usize,
    seats: usize,
    seeds: u64,
    /// How often a bot's luck in a match is the luck that it has on that seed in general.
    shared_luck: f64,
}

type Played = (Seed, Vec<(usize, u32)>);

impl Field {
    fn play(self, stream: &mut Stream) -> (Vec<f64>, Vec<Played>) {
        let strengths: Vec<f64> = (0..self.bots).map(|_| 2.0 * uniform(stream)).collect();
        let mut lineups: Vec<Vec<usize>> = vec![Vec::new()];
        for _ in 0..self.seats {
            let longer = |lineup: &Vec<usize>| {
                let next = lineup.last().map_or(0, |last| last + 1)..self.bots;
                next.map(|bot| [&lineup[..], &[bot]].concat()).collect::<Vec<_>>()
            };
            lineups = lineups.iter().flat_map(longer).collect();
        }
        let mut matches = Vec::new();
        for seed in 0..self.seeds {
            let luck: Vec<f64> = (0..self.bots).map(|_| gumbel(stream)).collect();
            for lineup in lineups.iter().flat_map(|lineup| vec![lineup; self.seats]) {
                let mut perform = |bot: &usize| {
                    let shared = uniform(stream) < self.shared_luck;
                    strengths[*bot] + if shared { luck[*bot] } else { gumbel(stream) }
                };
                let shown: Vec<f64> = lineup.iter().map(&mut perform).collect();
                let rank = |own: &f64| 1 + shown.iter().filter(|other| *other > own).count() as u32;
                let ranks = lineup.iter().copied().zip(shown.iter().map(rank)).collect();
                matches.push((Seed(seed.into()), ranks));
            }
        }
        (strengths, matches)
    }

    fn coverage(self) -> f64 {
        let mut stream = Seed(1).stream("coverage", 0);
        let repeats = 1500 / self.bots;
        let mut covered = 0;
        for _ in 0..repeats {
            let (strengths, matches) = self.play(&mut stream);
            let mean = strengths.iter().sum::<f64>() / self.bots as f64;
            for (strength, rating) in strengths.iter().zip(fit(self.bots, &matches).ratings) {
                let truth = AVERAGE + (strength - mean) * POINTS_PER_LOG_ODDS;
                covered += usize::from((rating.low..=rating.high).contains(&truth));
            }
        }
        covered as f64 / (repeats * self.bots) as f64
    }
}

fn fit(bots: usize, matches: &[Played]) -> Fit {
    let mut results = MatchFinishes::new(bots);
    matches.iter().for_each(|(seed, ranks)| results.add(*seed, finishes(ranks)));
    results.fit()
}

#[test]
fn intervals_cover_the_truth_about_95_times_in_100() {
    let fields = [
        (2, 2, 30, 0.0),
        (2, 2, 30, 0.9),
        (6, 2, 10, 0.0),
        (6, 2, 20, 0.8),
        (20, 2, 1, 0.0),
        (20, 2, 3, 0.0),
        (20, 2, 3, 0.5),
        (8, 3, 10, 0.0),
        (8, 3, 10, 0.6),
        (6, 5, 10, 0.3),
    ];
    let coverages = fields.map(|(bots, seats, seeds, shared_luck)| {
        let field = Field { bots, seats, seeds, shared_luck };
        (field, field.coverage())
    });
    let near = coverages.iter().all(|(_, coverage)| (0.93..0.97).contains(coverage));
    assert!(near, "{coverages:#?}");
}

#[test]
fn the_order_of_matches_changes_nothing() {
    let field = Field { bots: 7, seats: 3, seeds: 4, shared_luck: 0.3 };
    let (_, mut matches) = field.play(&mut Seed(2).stream("order", 0));
    let before = fit(7, &matches);
    matches.reverse();
    matches.rotate_left(101);
    assert_eq!(fit(7, &matches), before);
}

fn repeated(count: u128, ranks: &[(usize, u32)]) -> Vec<Played> {
    (0..count).map(|seed| (Seed(seed), ranks.to_vec())).collect()
}

#[test]
fn odds_of_ten_to_one_are_400_points() {
    let matches = [repeated(10_000, &[(0, 1), (1, 2)]), repeated(1000, &[(0, 2), (1, 1)])];
    let fit = fit(2, &matches.concat());
    assert_eq!(fit.ratings.iter().map(|r| r.rating.round()).collect::<Vec<_>>(), [1700.0, 1300.0]);
    assert_eq!(fit.seat_wins, [10_000, 1000]);
    assert_eq!(fit.duels(1, 0), Duels { wins: 1000, ties: 0, losses: 10_000 });
}

#[test]
fn winning_or_losing_everything_is_finite_and_uncertain() {
    let ratings = fit(4, &repeated(50, &[(0, 1), (1, 2), (2, 2), (3, 4)])).ratings;
    assert_eq!(ratings.iter().map(|r| r.rank).collect::<Vec<_>>(), [1, 2, 2, 4]);
    assert!(ratings[0].low > ratings[1].high && ratings[3].high < ratings[1].low, "{ratings:?}");
    assert!(ratings[0].high < 3000.0 && ratings[0].high - ratings[0].low > 300.0, "{ratings:?}");
}

#[test]
fn a_win_never_lowers_a_rating() {
    let field = Field { bots: 6, seats: 2, seeds: 2, shared_luck: 0.0 };
    let (_, matches) = field.play(&mut Seed(3).stream("win", 0));
    let before = fit(6, &matches).ratings[0].rating;
    for loser in 1..6 {
        let more = [matches.clone(), repeated(1, &[(0, 1), (loser, 2)])].concat();
        assert!(fit(6, &more).ratings[0].rating > before);
    }
}

#[test]
fn a_game_for_one_compares_scores_on_the_same_seed() {
    let mut results = MatchFinishes::new(3);
    for (seed, bot) in (0..5).flat_map(|seed| (0..3).map(move |bot| (seed, bot))) {
        let score = Score { points: 100 * seed + [1, 3, 2][bot], tiebreak: 0 };
        results.add(Seed(seed as u128), [Finish { bot, rank: 1, score, repeat: false }]);
    }
    assert_eq!(results.fit().ratings.iter().map(|r| r.rank).collect::<Vec<_>>(), [3, 1, 2]);
}

#[test]
fn bots_without_matches_are_average() {
    assert!(fit(0, &[]).ratings.is_empty());
    for bots in [1, 3] {
        let ratings = fit(bots, &[]).ratings;
        assert!(ratings.iter().all(|r| r.rating == AVERAGE && r.low <= AVERAGE && r.rank == 1));
    }
}

#[test]
fn a_strict_ladder_keeps_its_order() {
    let duels = (0..60).flat_map(|a| (a + 1..60).map(move |b| [(a, 1), (b, 2)]));
    let matches: Vec<Played> = duels.flat_map(|ranks| repeated(4, &ranks)).collect();
    let ratings = fit(60, &matches).ratings;
    assert!(ratings.iter().map(|r| r.rank).eq(1..=60));
    assert!((ratings[0].rating + ratings[59].rating - 2.0 * AVERAGE).abs() < 0.2);
}
