/* Answers of the host that Lua may give again by itself, at the same price.

   A question goes by its arguments' serial numbers and not by their addresses, so the same ones
   are recalled in every run of a match. An answer is not kept from the collector: all are forgotten
   before it sweeps. */

#define RECALL_BITS 12

typedef struct Question {
  uint64_t arguments;
  /* The request and the arguments' types. */
  uint32_t form;
} Question;

typedef struct Recalled {
  uint64_t arguments;
  uint32_t form, era;
  Value value;
  uint32_t price;
  lu_byte type;
} Recalled;

typedef struct Recall {
  /* An answer holds while its era is one of these two. Each new era has a higher number. */
  uint32_t match, decision;
  /* A newer answer replaces an older one in the same slot. */
  Recalled slots[1 << RECALL_BITS];
} Recall;

static inline void forget_decision(Recall *recall) { recall->decision++; }

static void forget_all(Recall *recall) {
  recall->match = recall->decision + 1;
  recall->decision += 2;
}

/* Between matches, where starting the numbers again changes nothing. */
static void reset_recall(Recall *recall) {
  if (recall->decision > UINT32_MAX / 2) memset(recall, 0, sizeof *recall);
  forget_all(recall);
}

/* False unless the arguments are few, and values that never change. */
static inline int pose(Question *question, int request, const TValue *arguments, size_t count) {
  if (count > 2 || request > UINT16_MAX) return 0;
  *question = (Question){0, (uint32_t)request};
  for (size_t index = 0; index < count; index++) {
    const TValue *argument = &arguments[index];
    uint32_t number;
    if (ttisshrstring(argument) || (ttistable(argument) && hvalue(argument)->frozen))
      number = gcvalue(argument)->serial;
    else if (ttisinteger(argument) && ivalue(argument) == (int32_t)ivalue(argument))
      number = (uint32_t)ivalue(argument);
    else
      return 0;
    question->arguments = question->arguments << 32 | number;
    question->form |= (uint32_t)rawtt(argument) << (16 + 8 * index);
  }
  return 1;
}

static inline Recalled *slot_for(Recall *recall, Question question) {
  uint64_t key = question.arguments ^ (uint64_t)question.form << 20;
  return &recall->slots[key * 0x9e3779b97f4a7c15u >> (64 - RECALL_BITS)];
}

static inline int answers(const Recall *recall, const Recalled *slot, Question question) {
  return slot->arguments == question.arguments && slot->form == question.form &&
         (slot->era == recall->match || slot->era == recall->decision);
}
