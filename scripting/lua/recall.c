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

/* Makes this the question's argument number `index`. False if it is a value that may change. */
static agon_inline int add_argument(Question *question, const TValue *argument, int index) {
  uint32_t number;
  if ((ttistable(argument) && hvalue(argument)->frozen) || ttisshrstring(argument))
    number = gcvalue(argument)->serial;
  else if (ttisinteger(argument) && ivalue(argument) == (int32_t)ivalue(argument))
    number = (uint32_t)ivalue(argument);
  else
    return 0;
  question->arguments |= (uint64_t)number << 32 * index;
  question->form |= (uint32_t)rawtt(argument) << (16 + 8 * index);
  return 1;
}

/* False unless the request is for a member, with few arguments that never change. */
static agon_inline int pose(Question *question, int request, const TValue *arguments,
                              size_t count) {
  *question = (Question){0, (uint32_t)request};
  return count <= 2 && question->form <= UINT16_MAX &&
         (count < 1 || add_argument(question, &arguments[0], 0)) &&
         (count < 2 || add_argument(question, &arguments[1], 1));
}

/* Questions about one thing get neighbouring slots, which share lines of the CPU's cache. */
static agon_inline Recalled *slot_for(Recall *recall, Question question) {
  uint32_t first = (uint32_t)question.arguments, second = question.arguments >> 32;
  uint32_t subject = first + (question.form >> 24 != 0 ? question.form * 4099 : 0);
  uint32_t slot = (subject * 0x9e3779b1u >> (32 - RECALL_BITS)) + second + question.form;
  return &recall->slots[slot % (1 << RECALL_BITS)];
}

static inline int answers(const Recall *recall, const Recalled *slot, Question question) {
  return slot->arguments == question.arguments && slot->form == question.form &&
         (slot->era == recall->match || slot->era == recall->decision);
}
