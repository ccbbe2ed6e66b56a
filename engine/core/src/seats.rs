//! Seats and sets of them.

/// A seat's position in [`GameInfo::seats`](crate::GameInfo::seats).
pub type Seat = usize;

/// The most seats that a game can have.
pub const MAX_SEATS: usize = 64;

/// A set of seats, one bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Seats(pub u64);

impl Seats {
    pub const NONE: Seats = Seats(0);

    /// Seats `0..count`.
    #[inline]
    pub fn first(count: usize) -> Seats {
        (0..count).collect()
    }

    #[inline]
    pub fn contains(self, seat: Seat) -> bool {
        seat < MAX_SEATS && self.0 >> seat & 1 == 1
    }

    #[inline]
    pub fn insert(&mut self, seat: Seat) {
        self.0 |= 1 << seat;
    }

    #[inline]
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The seats in ascending order.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Seat> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let seat = (rest != 0).then(|| rest.trailing_zeros() as Seat)?;
            rest &= rest - 1;
            Some(seat)
        })
    }
}

impl FromIterator<Seat> for Seats {
    fn from_iter<I: IntoIterator<Item = Seat>>(seats: I) -> Seats {
        Seats(seats.into_iter().fold(0, |bits, seat| bits | 1 << seat))
    }
}
