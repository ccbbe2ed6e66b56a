//! Agon's submissions, workers, tournaments, ratings, reports and viewer.

pub mod rules;
pub mod text;
