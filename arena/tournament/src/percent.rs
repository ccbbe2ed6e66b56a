//! Shares as people read them.

/// `share`, from 0 to 1, as the nearest whole percentage. Only none is 0, and only all is 100.
pub fn percent(share: f64) -> u8 {
    match share {
        ..=0.0 => 0,
        1.0.. => 100,
        _ => (100.0 * share).round().clamp(1.0, 99.0) as u8,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn shares_are_rounded_but_never_to_none_or_all() {
        let shares = [0.0, 0.001, 71.0 / 84.0, 0.999, 1.0];
        assert_eq!(shares.map(super::percent), [0, 1, 85, 99, 100]);
    }
}
