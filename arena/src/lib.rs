//! Agon's submissions, workers, tournaments, ratings, reports and viewer.

pub mod ratings;
pub mod rules;
pub mod text;
