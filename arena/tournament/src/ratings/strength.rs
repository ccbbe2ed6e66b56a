//! Finds the most likely strengths, in log odds, by Newton's method.
//!
//! Every bot is given one tie against an opponent of strength 0. That keeps the strength finite
//! for a bot that won or lost everything, and hardly moves that of any other.

use super::Meeting;
use super::linear::{Edge, InformationMatrix};

/// The chance of winning with this much more strength. `libm` gives the same bits everywhere.
pub fn chance(lead: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-lead))
}

pub struct BradleyTerry<'a> {
    pub meetings: &'a [Meeting],
    /// What one duel counts for.
    pub weight: f64,
}

impl BradleyTerry<'_> {
    pub fn most_likely(&self, bots: usize) -> Vec<f64> {
        let mut strengths = vec![0.0; bots];
        let (mut slope, mut curvature) = self.derivatives(&strengths);
        for _ in 0..200 {
            let step = curvature.solve(&slope);
            let longest = step.iter().fold(0.0, |most: f64, part| most.max(part.abs()));
            if longest < 1e-8 {
                break;
            }
            // The curvature holds only nearby: a longer step may overshoot the top.
            let (start, steepness) = (strengths.clone(), norm(&slope));
            let mut length = (2.0 / longest).min(1.0);
            for _ in 0..20 {
                strengths = start.iter().zip(&step).map(|(at, by)| at + length * by).collect();
                (slope, curvature) = self.derivatives(&strengths);
                if norm(&slope) < steepness {
                    break;
                }
                length /= 2.0;
            }
        }
        strengths
    }

    /// The gradient of the log-likelihood, and its Hessian negated.
    pub fn derivatives(&self, strengths: &[f64]) -> (Vec<f64>, InformationMatrix) {
        let against_prior = strengths.iter().map(|strength| chance(*strength));
        let (mut slope, ground): (Vec<f64>, _) =
            against_prior.map(|p| (0.5 - p, p * (1.0 - p))).unzip();
        let edges = self.meetings.iter().map(|&Meeting { bots: [a, b], duels }| {
            let (p, count) = (chance(strengths[a] - strengths[b]), f64::from(duels.count()));
            let surprise = self.weight * (duels.points() - count * p);
            slope[a] += surprise;
            slope[b] -= surprise;
            Edge { ends: [a, b], weight: self.weight * count * p * (1.0 - p) }
        });
        let matrix = InformationMatrix { edges: edges.collect(), ground };
        (slope, matrix)
    }
}

fn norm(vector: &[f64]) -> f64 {
    vector.iter().map(|part| part * part).sum()
}
