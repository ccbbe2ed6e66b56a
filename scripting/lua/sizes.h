/* The size of each thing that Lua allocates, whatever the compiler makes of it.

   Lua asks the allocator for these sizes and never for `sizeof`. So fuel, the memory limit,
   `collectgarbage("count")` and the timing of collections are the same on every machine. */

#define EACH_FIXED_SIZE(X) \
  X(char, 1) X(ls_byte, 1) X(Instruction, 4) X(AbsLineInfo, 8) X(TString *, 8) X(Proto *, 8) \
  X(TValue, 16) X(StackValue, 16) X(LocVar, 16) X(Upvaldesc, 16) X(Node, 24) X(Vardesc, 24) \
  X(Labeldesc, 24) X(UpVal, 40) X(Table, 64) X(CallInfo, 64) X(Proto, 128)

#define ASSOCIATE_SIZE(type, bytes) , type * : (size_t)(bytes)
/* Takes a type or an expression. One that is not listed above does not compile. */
#define fixed_size(thing) _Generic((__typeof__(thing) *)0 EACH_FIXED_SIZE(ASSOCIATE_SIZE))

#define ASSERT_FITS(type, bytes) _Static_assert(sizeof(type) <= (bytes), #type " must fit");
EACH_FIXED_SIZE(ASSERT_FITS)

/* Types that are private to one of Lua's files. The edits assert that each fits. */
#define THREAD_BYTES 224
#define MAIN_THREAD_BYTES 2048
#define BUFFER_BOX_BYTES 16
#define GMATCH_BYTES 640

/* Objects with a header and a variable part. */
#define HEADER_BYTES 32
#undef sizelstring
#define sizelstring(length) (HEADER_BYTES + (size_t)(length) + 1)
#undef sizeCclosure
#define sizeCclosure(upvalues) (HEADER_BYTES + 16 * (upvalues))
#undef sizeLclosure
#define sizeLclosure(upvalues) (HEADER_BYTES + 8 * (upvalues))
#undef sizeudata
#define sizeudata(values, bytes) (HEADER_BYTES + ((values) ? 16 + 16 * (values) : 0) + (bytes))

_Static_assert(offsetof(TString, contents) <= HEADER_BYTES &&
                   offsetof(CClosure, upvalue) <= HEADER_BYTES &&
                   offsetof(LClosure, upvals) <= HEADER_BYTES && sizeof(UpVal *) <= 8 &&
                   udatamemoffset(0) <= sizeudata(0, 0) && udatamemoffset(1) <= sizeudata(1, 0),
               "the headers must fit");
