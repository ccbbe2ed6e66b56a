//! A store's plans. No match can be found or played again without its plan, so each is kept twice.

use rusqlite::OptionalExtension;

use super::row::checksum;
use super::{Store, StoreError, StoreProblem, format1};
use crate::plan::Plan;

/// What can be read of one row of `plans`.
pub(super) struct StoredPlan {
    /// `None` if no copy is intact.
    pub json: Option<String>,
    pub is_damaged: bool,
}

impl Store {
    /// The current plan.
    pub(super) fn plan(&self) -> Result<Plan, StoreError> {
        self.with(|db| {
            let last = "SELECT * FROM plans ORDER BY id DESC LIMIT 1";
            match db.query_row(last, (), |columns| Ok(self.stored_plan(columns))).optional()? {
                Some(StoredPlan { json: Some(json), .. }) => {
                    serde_json::from_str(&json).map_err(StoreProblem::NewerPlan)
                }
                None => Err(StoreProblem::Empty),
                Some(_) => Err(StoreProblem::Damaged),
            }
        })
    }

    /// Every plan, from the first to the current one.
    pub(super) fn plans(&self) -> Result<Vec<StoredPlan>, StoreError> {
        self.with(|db| {
            let mut select = db.prepare("SELECT * FROM plans ORDER BY id")?;
            let plans = select.query_map((), |columns| Ok(self.stored_plan(columns)))?;
            Ok(plans.collect::<Result<_, _>>()?)
        })
    }

    /// Makes `plan` the current one.
    pub(super) fn add_plan(&self, plan: &Plan) -> Result<(), StoreError> {
        self.add_plan_json(&serde_json::to_string(plan).expect("a plan is plain data"))
    }

    pub(super) fn add_plan_json(&self, json: &str) -> Result<(), StoreError> {
        let insert = "INSERT INTO plans VALUES (NULL, ?1, ?2, ?1, ?2)";
        self.with(|db| Ok(db.execute(insert, (json, checksum(&[json.as_bytes()]))).map(drop)?))
    }

    fn stored_plan(&self, columns: &rusqlite::Row<'_>) -> StoredPlan {
        if self.version == format1::VERSION {
            let json = columns.get(1).ok().and_then(|plan: Vec<u8>| format1::upgrade_plan(&plan));
            return StoredPlan { is_damaged: json.is_none(), json };
        }
        let [first, spare] = [1, 3].map(|at| {
            let (json, sum): (String, u32) = (columns.get(at).ok()?, columns.get(at + 1).ok()?);
            (checksum(&[json.as_bytes()]) == sum).then_some(json)
        });
        StoredPlan { is_damaged: first.is_none() || spare.is_none(), json: first.or(spare) }
    }
}
