//! How far off a strength may be.
//!
//! The model takes duels to be independent, but matches on one seed are not: a deal may suit a
//! bot against every opponent, or decide both rotations of a pairing. So each bot's variance is
//! scaled by how much its results really vary from seed to seed. A few seeds measure that poorly,
//! so the scale leans on that of the whole field, and Student's t allows for what doubt is left.

use super::Contest;
use super::strength::{BradleyTerry, chance};

/// The field's scale weighs as much as this many of a bot's own seeds.
const FIELD_WEIGHT: f64 = 6.0;
/// The model's own scale, 1, weighs as much as this many observations of the field.
const MODEL_WEIGHT: f64 = 2.0;

/// A bot's observed variance over the expected one, and the degrees of freedom behind that.
#[derive(Clone, Copy, Default)]
struct VarianceRatio {
    ratio: f64,
    freedom: f64,
}

/// Per bot, half the width of its 95% interval.
pub fn margins(model: &BradleyTerry<'_>, strengths: &[f64], contests: &[Contest<'_>]) -> Vec<f64> {
    let (_, matrix) = model.derivatives(strengths);
    let expected = matrix.degrees();
    let scales = scales(model, strengths, contests, &expected);

    // The bots' surprises add up to zero, so one bot's worth of them is no news.
    let distinct = 1.0 - 1.0 / strengths.len() as f64;
    let sum = |part: fn(&VarianceRatio) -> f64| distinct * scales.iter().map(part).sum::<f64>();
    let field_freedom = MODEL_WEIGHT + sum(|scale| scale.freedom);
    let field_ratio = (MODEL_WEIGHT + sum(|scale| scale.freedom * scale.ratio)) / field_freedom;

    let margin = |((variance, scale), expected): ((f64, &VarianceRatio), f64)| {
        let total = scale.freedom + FIELD_WEIGHT;
        let ratio = (scale.freedom * scale.ratio + FIELD_WEIGHT * field_ratio) / total;
        // A bot that wins or loses everything shows no variance, yet its strength is unknown.
        let least = MODEL_WEIGHT / (MODEL_WEIGHT + expected);
        // Satterthwaite's degrees of freedom for the blend.
        let freedom = total * total / (scale.freedom + FIELD_WEIGHT * FIELD_WEIGHT / field_freedom);
        student_t(freedom.min(field_freedom + MODEL_WEIGHT)) * (variance * ratio.max(least)).sqrt()
    };
    matrix.centred_variances().into_iter().zip(&scales).zip(expected).map(margin).collect()
}

fn scales(
    model: &BradleyTerry<'_>,
    strengths: &[f64],
    contests: &[Contest<'_>],
    expected: &[f64],
) -> Vec<VarianceRatio> {
    // One seed says nothing about others. The rotations of each line-up are then the clusters.
    let one_seed =
        contests.first().map(|contest| contest.seed) == contests.last().map(|contest| contest.seed);
    let clusters =
        contests.chunk_by(|a, b| a.seed == b.seed && (!one_seed || a.bots().eq(b.bots())));
    let mut surprises: Vec<Option<f64>> = vec![None; strengths.len()];
    let mut seen = vec![(0.0, 0.0); strengths.len()];
    for cluster in clusters {
        for contest in cluster {
            contest.each_duel(false, |[a, b], outcome| {
                let points = f64::from(outcome as i8 + 1) / 2.0;
                let surprise = model.weight * (points - chance(strengths[a] - strengths[b]));
                *surprises[a].get_or_insert(0.0) += surprise;
                *surprises[b].get_or_insert(0.0) -= surprise;
            });
        }
        for bot in cluster.iter().flat_map(Contest::bots) {
            if let Some(surprise) = surprises[bot].take() {
                let (count, squares) = &mut seen[bot];
                *count += 1.0;
                *squares += surprise * surprise;
            }
        }
    }
    let scale = |((count, squares), expected): ((f64, f64), &f64)| {
        if count < 2.0 || *expected <= 0.0 {
            return VarianceRatio::default();
        }
        // Foregone results say little about variance, however many seeds they took.
        let freedom = (count - 1.0).min(4.0 * expected);
        VarianceRatio { ratio: squares * count / (count - 1.0) / expected, freedom }
    };
    seen.into_iter().zip(expected).map(scale).collect()
}

/// The 97.5% point of Student's t, by Fisher's expansion: within 1% from 3 degrees of freedom.
fn student_t(freedom: f64) -> f64 {
    1.959_964 + (2.372_272 + (2.822_499 + 2.555_850 / freedom) / freedom) / freedom
}
