//! Picks one legal move in each lane of a batch, by arithmetic on bit planes.
//!
//! The moves are the leaves of a binary tree. Counts of legal moves are added up to its root, a rank
//! is drawn there, and each lane follows its rank down again.

use super::vectors::Lanes;
use crate::reasoner::FastRng;

/// Numbers have one plane for each bit, the lowest first.
pub struct MovePicker {
    /// The count of each node at each height, in one plane more than the height.
    counts: Vec<Vec<Lanes>>,
    rank: Vec<Lanes>,
    /// The rank less the count of a left child.
    rest: Vec<Lanes>,
    /// For each node of one height, the lanes whose move lies below it.
    picked: Vec<Lanes>,
}

fn height(moves: usize) -> usize {
    moves.next_power_of_two().ilog2() as usize
}

impl MovePicker {
    pub fn new(most_moves: usize) -> MovePicker {
        let lanes = |count| vec![Lanes::NONE; count];
        let top = height(most_moves);
        let level = |height: usize| lanes((most_moves.div_ceil(1 << height) + 1) * (height + 1));
        MovePicker {
            counts: (0..=top).map(level).collect(),
            rank: lanes(top + 1),
            rest: lanes(top + 1),
            picked: lanes(most_moves + 2),
        }
    }

    /// Takes the lanes in which each of the `moves` is `legal`. Gives the lanes that have any, and
    /// for each move those that pick it.
    #[inline(always)]
    pub fn draw(
        &mut self,
        moves: usize,
        legal: impl Fn(usize) -> Lanes,
        rng: &mut FastRng,
    ) -> (Lanes, &[Lanes]) {
        let top = height(moves);
        self.counts[0][0] = Lanes::NONE;
        for (place, count) in self.counts[0][..moves].iter_mut().enumerate() {
            *count = legal(place);
        }
        for height in 0..top {
            // The lowest levels hold most nodes, and gain from loops of a known length.
            match height {
                0 => self.add_up(0, moves),
                1 => self.add_up(1, moves),
                2 => self.add_up(2, moves),
                _ => self.add_up(height, moves),
            }
        }
        let mut count = &self.counts[top][..=top];
        while count.last().is_some_and(|plane| !plane.any()) {
            count.split_off_last();
        }
        self.rank[..=top].fill(Lanes::NONE);
        let has_move = draw_below(count, &mut self.rank[..count.len()], rng);
        self.picked[0] = has_move;
        for height in (0..top).rev() {
            self.descend(height, moves.div_ceil(2 << height));
        }
        (has_move, &self.picked[..moves])
    }

    /// Sets the counts above those at `height`.
    #[inline(always)]
    fn add_up(&mut self, height: usize, moves: usize) {
        let (planes, nodes) = (height + 1, moves.div_ceil(1 << height));
        let (below, above) = self.counts.split_at_mut(height + 1);
        let pairs = &mut below[height][..nodes.next_multiple_of(2) * planes];
        pairs[nodes * planes..].fill(Lanes::NONE);
        for (pair, sum) in pairs.chunks_exact(2 * planes).zip(above[0].chunks_exact_mut(planes + 1))
        {
            let mut carry = Lanes::NONE;
            for plane in 0..planes {
                let (a, b) = (pair[plane], pair[planes + plane]);
                (sum[plane], carry) = (a ^ b ^ carry, a & b | (a ^ b) & carry);
            }
            sum[planes] = carry;
        }
    }

    /// Moves each lane from one of the `parents` to a child at `height`.
    #[inline(always)]
    fn descend(&mut self, height: usize, parents: usize) {
        let planes = height + 1;
        let mut goes_left = Lanes::NONE;
        for plane in 0..planes {
            let mut left = Lanes::NONE;
            let pairs = self.counts[height].chunks_exact(2 * planes);
            for (picked, pair) in self.picked[..parents].iter().zip(pairs) {
                left = left | *picked & pair[plane];
            }
            // Subtracts the left child's count. A borrow at the end means that the rank is less.
            let differs = self.rank[plane] ^ left;
            (self.rest[plane], goes_left) = (differs ^ goes_left, differs.select(left, goes_left));
        }
        for (rank, rest) in self.rank.iter_mut().zip(&self.rest[..planes]) {
            *rank = goes_left.select(*rank, *rest);
        }
        for parent in (0..parents).rev() {
            let picked = self.picked[parent];
            self.picked[2 * parent] = picked & goes_left;
            self.picked[2 * parent + 1] = picked & !goes_left;
        }
    }
}

/// Draws a uniform number below `count` in each lane where that is not zero, and returns those.
///
/// A lane draws as many bits as its count has, until they are below it: twice on average at most.
#[inline(always)]
fn draw_below(count: &[Lanes], drawn: &mut [Lanes], rng: &mut FastRng) -> Lanes {
    let mut positive = Lanes::NONE;
    for plane in count {
        positive = positive | *plane;
    }
    let mut undecided = positive;
    while undecided.any() {
        let (mut has_bit, mut equal, mut less) = (Lanes::NONE, Lanes::ALL, Lanes::NONE);
        for (limit, plane) in count.iter().zip(drawn.iter_mut()).rev() {
            has_bit = has_bit | *limit;
            let bit = Lanes::random(rng) & has_bit;
            less = less | equal & *limit & !bit;
            equal = equal & !(*limit ^ bit);
            *plane = undecided.select(bit, *plane);
        }
        undecided = undecided & !less;
    }
    positive
}
