//! What operations yield: exactly on constants, and as a range on ranges.

use super::{ANY, Binary, Unary};
use crate::hir::Arithmetic;
use crate::types::{Range, bounds};

const TRUTH: Range = (0, 1);

pub fn hull(a: Range, b: Range) -> Range {
    (a.0.min(b.0), a.1.max(b.1))
}

pub fn contains(outer: Range, inner: Range) -> bool {
    outer.0 <= inner.0 && inner.1 <= outer.1
}

fn decided(always: bool, never: bool) -> Range {
    (i64::from(always), i64::from(!never))
}

fn wrapping((low, high): (i128, i128)) -> Range {
    i64::try_from(low).ok().zip(i64::try_from(high).ok()).unwrap_or(ANY)
}

/// All ones up to the highest bit of a number that is not negative.
fn filled(value: i64) -> i64 {
    u64::MAX.checked_shr(value.leading_zeros()).unwrap_or(0) as i64
}

pub fn fold(operation: Binary, a: i64, b: i64) -> i64 {
    match operation {
        Binary::Add => a.wrapping_add(b),
        Binary::Sub => a.wrapping_sub(b),
        Binary::Mul => a.wrapping_mul(b),
        Binary::Div => a.checked_div(b).unwrap_or(0),
        Binary::Rem => a.checked_rem(b).unwrap_or(0),
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::Shl => a.wrapping_shl(b as u32),
        Binary::Shr => (a as u64).wrapping_shr(b as u32) as i64,
        Binary::Eq => i64::from(a == b),
        Binary::Ne => i64::from(a != b),
        Binary::Lt => i64::from(a < b),
        Binary::Le => i64::from(a <= b),
    }
}

pub fn binary(operation: Binary, a: Range, b: Range) -> Range {
    let (apart, same) = (a.1 < b.0 || b.1 < a.0, a == b && a.0 == a.1);
    let (natural, is_count) = (a.0 >= 0 && b.0 >= 0, contains((0, 63), b));
    match operation {
        _ if a.0 == a.1 && b.0 == b.1 => (fold(operation, a.0, b.0), fold(operation, a.0, b.0)),
        Binary::Add => wrapping(bounds(Arithmetic::Add, a, b)),
        Binary::Sub => wrapping(bounds(Arithmetic::Subtract, a, b)),
        Binary::Mul => wrapping(bounds(Arithmetic::Multiply, a, b)),
        Binary::And if natural => (0, a.1.min(b.1)),
        Binary::And if a.0 >= 0 || b.0 >= 0 => (0, if a.0 >= 0 { a.1 } else { b.1 }),
        Binary::Or if natural => (a.0.max(b.0), filled(a.1.max(b.1))),
        Binary::Xor if natural => (0, filled(a.1.max(b.1))),
        Binary::Shl if natural && is_count => {
            wrapping((i128::from(a.0) << b.0, i128::from(a.1) << b.1))
        }
        Binary::Shr if natural && is_count => (a.0 >> b.1, a.1 >> b.0),
        Binary::Shr if a.0 >= 0 => (0, a.1),
        Binary::Shr if is_count && b.0 > 0 => (0, (u64::MAX >> b.0) as i64),
        Binary::Eq => decided(same, apart),
        Binary::Ne => decided(apart, same),
        Binary::Lt => decided(a.1 < b.0, a.0 >= b.1),
        Binary::Le => decided(a.1 <= b.0, a.0 > b.1),
        _ => ANY,
    }
}

pub fn unary(operation: Unary, (low, high): Range) -> Range {
    let bits = if low >= 0 { 64 - i64::from(high.leading_zeros()) } else { 64 };
    let exactly = |count: u32| (i64::from(count), i64::from(count));
    match operation {
        Unary::CountOnes if low == high => exactly(low.count_ones()),
        Unary::TrailingZeros if low == high => exactly(low.trailing_zeros()),
        Unary::LeadingZeros if low == high => exactly(low.leading_zeros()),
        Unary::CountOnes => (i64::from(low > 0), bits),
        Unary::TrailingZeros if low > 0 => (0, bits - 1),
        Unary::TrailingZeros | Unary::LeadingZeros => (0, 64),
    }
}

pub fn within(value: Range, allowed: Range) -> Range {
    decided(
        contains(allowed, value),
        value.1 < allowed.0 || allowed.1 < value.0 || allowed.0 > allowed.1,
    )
}

pub fn is_truth(range: Range) -> bool {
    contains(TRUTH, range)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// A range with a value in it.
    fn sample() -> impl Strategy<Value = (Range, i64)> {
        let word = || prop_oneof![-70_i64..70, any::<i64>(), Just(i64::MAX), Just(i64::MIN)];
        [word(), word(), word()].prop_map(|mut words| {
            words.sort_unstable();
            ((words[0], words[2]), words[1])
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 5000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn ranges_hold_every_result((a, x) in sample(), (b, y) in sample()) {
            use Binary::*;
            for operation in [Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Eq, Ne, Lt, Le] {
                let result = fold(operation, x, y);
                prop_assert!(contains(binary(operation, a, b), (result, result)), "{operation:?}");
            }
            for operation in [Unary::CountOnes, Unary::TrailingZeros, Unary::LeadingZeros] {
                prop_assert!(contains(unary(operation, a), unary(operation, (x, x))), "{operation:?}");
            }
        }
    }
}
