//! Places for rank points, which separate only bots that the results can tell apart.

use std::collections::BTreeMap;

use agon_runner::bots::Hash;

/// The places, from 1, that a group of bots has together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SharedPlace {
    pub first: usize,
    pub last: usize,
    /// The number of graded bots.
    pub field: usize,
}

impl SharedPlace {
    /// The mean of what these places earn, from 1 for the first place to 0 for the last.
    pub fn earned(self) -> f64 {
        let behind = (2 * self.field - self.first - self.last) as f64 / 2.0;
        behind / (self.field - 1).max(1) as f64
    }
}

/// The places of bots, given as their files and the low and high ends of their ratings' intervals.
/// Those of the `field` that are not given come last.
///
/// Bots whose intervals overlap share their places, also through a chain of others. Equal files
/// count with the mean of their intervals.
pub fn shared_places(bots: &[(Hash, [f64; 2])], field: usize) -> BTreeMap<Hash, SharedPlace> {
    let mut by_files = BTreeMap::<Hash, Vec<[f64; 2]>>::new();
    for (files, interval) in bots {
        by_files.entry(*files).or_default().push(*interval);
    }
    let pooled = |(files, all): (Hash, Vec<[f64; 2]>)| {
        let mean = |end: usize| all.iter().map(|it| it[end]).sum::<f64>() / all.len() as f64;
        (mean(0), mean(1), files, all.len())
    };
    let mut pooled: Vec<_> = by_files.into_iter().map(pooled).collect();
    pooled.sort_by(|a, b| b.1.total_cmp(&a.1));
    let (mut places, mut first, mut rest) = (BTreeMap::new(), 1, &pooled[..]);
    while let Some(&(mut lowest, ..)) = rest.first() {
        let overlaps = |&&(low, high, ..): &&(f64, f64, Hash, usize)| {
            let overlaps = high >= lowest;
            lowest = lowest.min(low);
            overlaps
        };
        let (group, below) = rest.split_at(rest.iter().take_while(overlaps).count().max(1));
        let next = first + group.iter().map(|(.., copies)| copies).sum::<usize>();
        let place = SharedPlace { first, last: next - 1, field };
        places.extend(group.iter().map(|(_, _, files, _)| (*files, place)));
        (first, rest) = (next, below);
    }
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    fn earned(bots: &[(u8, [f64; 2])]) -> Vec<f64> {
        let bots = Vec::from_iter(bots.iter().map(|(files, ends)| ([*files; 32], *ends)));
        let places = shared_places(&bots, bots.len());
        bots.iter().map(|(files, _)| places[files].earned()).collect()
    }

    #[test]
    fn only_intervals_that_are_apart_earn_different_points() {
        assert_eq!(earned(&[(1, [5., 6.]), (2, [1., 2.]), (3, [3., 4.])]), [1.0, 0.0, 0.5]);
        let chain = [(1, [8., 9.]), (2, [5., 7.]), (3, [3., 6.]), (4, [2., 4.]), (5, [0., 1.])];
        assert_eq!(earned(&chain), [1.0, 0.5, 0.5, 0.5, 0.0]);
    }

    #[test]
    fn equal_files_earn_the_same_and_a_lone_bot_nothing() {
        assert_eq!(earned(&[(1, [8., 9.]), (1, [4., 5.]), (2, [0., 1.])]), [0.75, 0.75, 0.0]);
        assert_eq!(earned(&[(1, [8., 9.])]), [0.0]);
    }
}
