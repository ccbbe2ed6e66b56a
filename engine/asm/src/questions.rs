//! What a bot in ASM may ask of `game`, or of a state that it looks ahead in.

use agon_core::{GameInfo, Parameter, Type};

use crate::types;

/// One member of the bot API, for one number of arguments.
#[derive(Clone, Debug)]
pub struct Question {
    pub name: String,
    /// Its position among the game's functions, unless every game has it.
    pub function: Option<usize>,
    /// They follow the state that is asked.
    pub parameters: Vec<Parameter>,
    pub result: Type,
}

/// A state is a number that the host knows, in a field that no source can name. 0 is `game`.
pub fn state_type() -> Type {
    let fields = (vec!["state's number".into()], vec![Type::INT]);
    Type::Record(
        agon_core::RecordType { name: Some("State".into()), names: fields.0, fields: fields.1 }
            .into(),
    )
}

pub fn is_state(ty: &Type) -> bool {
    types::widen(ty) == types::widen(&state_type())
}

/// The members that take any number of arguments, of any types.
pub const OPEN: [&str; 2] = ["holds", "canSee"];

/// GDL's moves have no type, so a bot knows each by a number.
pub fn move_type(info: &GameInfo) -> Type {
    info.move_type.clone().unwrap_or(types::int((0, (1 << 14) - 1)))
}

/// The members that every game has, and then the functions of this one.
pub fn all(info: &GameInfo, seat: &Type, mv: &Type) -> Vec<Question> {
    let (state, int, truth) = (&state_type(), &Type::INT, &Type::Bool);
    let (seats, moves) = (&types::set_of(seat.clone()), &types::set_of(mv.clone()));
    // A number out of range is the referee's to refuse.
    let wide = types::widen(mv);
    let (of_seat, a_move) = (("seat", seat), ("move", &wide));
    let playouts = [of_seat, ("count", int), ("steps", int)];
    let joint_move = vec![a_move; info.seats.len()];
    let common = [
        ("me", &[][..], seat),
        ("seats", &[], seats),
        ("move", &[], mv),
        ("legal", &[], moves),
        ("legal", &[of_seat], moves),
        ("randomMove", &[], mv),
        ("randomMove", &[of_seat], mv),
        ("isLegal", &[a_move], truth),
        ("turn", &[], seat),
        ("acting", &[], seats),
        ("terminal", &[], truth),
        ("score", &[], int),
        ("score", &[of_seat], int),
        ("step", &[], int),
        ("fuel", &[], int),
        ("matchFuel", &[], int),
        ("fork", &[], state),
        ("hash", &[], int),
        ("playouts", &playouts[..2], int),
        ("playouts", &playouts, int),
    ];
    let after = (1..=joint_move.len()).map(|count| ("after", &joint_move[..count], state));
    let parameter =
        |(name, ty): &(&str, &Type)| Parameter { name: (*name).into(), ty: (*ty).clone() };
    let common = common.into_iter().chain(after).map(|(name, parameters, result)| Question {
        name: name.to_owned(),
        function: None,
        parameters: parameters.iter().map(parameter).collect(),
        result: result.clone(),
    });
    let mut questions: Vec<Question> = common.collect();
    for (index, function) in info.functions.iter().enumerate() {
        let mut name = function.name.clone();
        while questions.iter().any(|taken| taken.name == name) {
            name.insert(0, '_');
        }
        let (parameters, result) = (function.parameters.clone(), function.result.clone());
        questions.push(Question { name, function: Some(index), parameters, result });
    }
    questions
}
