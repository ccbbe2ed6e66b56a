//! Shapes that a bot draws on the board.

use agon_core::{Shape, Turn};

use super::bot_value::{BotValue, ValueView, show, text_of};
use super::facts::read_value;
use super::{BotSession, Refusal, tariff};

/// The most attributes of one shape, and the most values in all of them.
const ATTRIBUTES: usize = 16;
const VALUES: u64 = 2048;

impl BotSession {
    /// Serves `draw(kind, attributes)`.
    pub(super) fn draw<G: BotValue>(
        &mut self,
        turn: &mut Turn<'_>,
        inputs: &[G],
    ) -> Result<(), Refusal> {
        let usage = || Refusal::error("`draw` takes a kind of shape and a table of its attributes");
        let [kind, table] = inputs else { return Err(usage()) };
        let (ValueView::Text(kind), ValueView::Table) = (kind.view(), table.view()) else {
            return Err(usage());
        };
        let mut fields = table.fields(ATTRIBUTES);
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        let (layouts, mut room) = (self.api.symbols.layout_names(), VALUES);
        let attribute = |(name, inputs): (String, G)| match read_value(
            &inputs, layouts, 3, &mut room,
        ) {
            Some(value) => Ok((text_of(name.as_bytes(), 32).into(), value)),
            None => Err(Refusal::error(format!(
                "{} cannot be drawn; a shape holds up to {VALUES} numbers, strings and positions",
                show(&inputs)
            ))),
        };
        let attributes = fields.into_iter().map(attribute).collect::<Result<_, _>>();
        let size = 1 + VALUES - room;
        self.pay(size * tariff::MARK)?;
        turn.mark(Shape { kind: text_of(kind, 32).into(), attributes: attributes? });
        Ok(())
    }
}
