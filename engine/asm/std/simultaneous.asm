-- All active agents fire in one step. They read the same state, and no bot
-- sees another's move before that step is over.
module Simultaneous
  acting = { a in Agent : active(a) }
end
