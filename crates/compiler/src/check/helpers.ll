; The pieces that instrumenting puts into a kernel. All are inlined afterwards.

declare i1 @ursa.inside(ptr, i64, i64, i64) nounwind willreturn memory(none)
declare ptr @ursa.redirect(ptr, ptr, i64, i64) nounwind cold
declare i64 @ursa.hook.block(ptr, ptr, i64, ptr, i64, i64) nounwind
declare { i64, i32 } @ursa.watch(i1 zeroext, i64, i64, i64, ptr, i64, ptr, i64, ptr, i64) nounwind nomerge
declare ptr @ursa.hook.arguments() nounwind

; Until these two are inlined, they keep LLVM from seeing through a pointer.
define ptr @ursa.check.local_object(ptr %start, i64 %base) {
  ret ptr %start
}

define void @ursa.check.pin(ptr %variable) {
  ret void
}

define ptr @ursa.check.arguments() {
  %args = call ptr @ursa.hook.arguments()
  ret ptr %args
}

define ptr @ursa.check.pointer(ptr %args, i64 %offset) {
  %at = getelementptr i8, ptr %args, i64 %offset
  %pointer = load ptr, ptr %at
  ret ptr %pointer
}

define i64 @ursa.check.word(ptr %args, i64 %offset) {
  %at = getelementptr i8, ptr %args, i64 %offset
  %word = load i64, ptr %at
  ret i64 %word
}

; At how many offsets in an object an access of this size may start.
define i64 @ursa.check.room(ptr %args, i64 %offset, i64 %bytes) {
  %size = call i64 @ursa.check.word(ptr %args, i64 %offset)
  %excess = sub i64 %bytes, 1
  %room = call i64 @llvm.usub.sat.i64(i64 %size, i64 %excess)
  ret i64 %room
}

define i1 @ursa.check.inside(ptr %address, i64 %start, i64 %room, i64 %align) {
  %inside = call i1 @ursa.inside(ptr %address, i64 %start, i64 %room, i64 %align)
  ret i1 %inside
}

; Whether an access and its base are in the object that the host last allowed at its site.
define i1 @ursa.check.again(ptr %address, ptr %base, ptr %allowed, i64 %site, i64 %align) {
  %entry = getelementptr [2 x i64], ptr %allowed, i64 %site
  %start = call i64 @ursa.check.word(ptr %entry, i64 0)
  %room = call i64 @ursa.check.word(ptr %entry, i64 8)
  %inside = call i1 @ursa.inside(ptr %address, i64 %start, i64 %room, i64 %align)
  %from_there = call i1 @ursa.inside(ptr %base, i64 %start, i64 %room, i64 1)
  %both = and i1 %inside, %from_there
  ret i1 %both
}

; LLVM works this out from the indices, so a private array need have no address.
define ptr @ursa.check.offset(ptr %address, ptr %base) {
  %to = ptrtoint ptr %address to i64
  %from = ptrtoint ptr %base to i64
  %bytes = sub i64 %to, %from
  %offset = inttoptr i64 %bytes to ptr
  ret ptr %offset
}

; Unlike `inside`, this folds once a loop is unrolled.
define i1 @ursa.check.fits(ptr %offset, i64 %room, i64 %align) {
  %bytes = ptrtoint ptr %offset to i64
  %is_near = icmp ult i64 %bytes, %room
  %excess = urem i64 %bytes, %align
  %is_aligned = icmp eq i64 %excess, 0
  %fits = and i1 %is_near, %is_aligned
  ret i1 %fits
}

define ptr @ursa.check.access(ptr %address, ptr %base, i64 %site) {
  %item = call i64 @ursa.check.item()
  %safe = call ptr @ursa.redirect(ptr %address, ptr %base, i64 %site, i64 %item)
  ret ptr %safe
}

define i64 @ursa.check.block(ptr %address, ptr %base, i64 %site, ptr %value, i64 %bytes) {
  %item = call i64 @ursa.check.item()
  %safe = call i64 @ursa.hook.block(ptr %address, ptr %base, i64 %site, ptr %value, i64 %item, i64 %bytes)
  ret i64 %safe
}

define i32 @ursa.check.watch(i64 %wanted, i64 %site, ptr %address, ptr %base, ptr %value) {
  %item = call i64 @ursa.check.item()
  %is_wanted = icmp ne i64 %wanted, 0
  %result = call { i64, i32 } @ursa.watch(i1 zeroext %is_wanted, i64 1, i64 %site, i64 %item,
    ptr %address, i64 0, ptr %base, i64 0, ptr %value, i64 0) nomerge
  %taint = extractvalue { i64, i32 } %result, 1
  ret i32 %taint
}

define i1 @ursa.check.wanted(ptr %flags, i64 %base) {
  %at = getelementptr i8, ptr %flags, i64 %base
  %flag = load i8, ptr %at
  %is_set = icmp ne i8 %flag, 0
  ret i1 %is_set
}

; A group's first item is the first to start, and the first to leave a barrier.
define void @ursa.check.lead(i64 %site) {
  %lane = call i64 @ursa.local_linear_id()
  %is_first = icmp eq i64 %lane, 0
  br i1 %is_first, label %first, label %done
first:
  call i32 @ursa.check.watch(i64 1, i64 %site, ptr null, ptr null, ptr null)
  br label %done
done:
  ret void
}

define ptr @ursa.check.seat(ptr %waiting) {
  %lane = call i64 @ursa.local_linear_id()
  %seat = getelementptr i32, ptr %waiting, i64 %lane
  ret ptr %seat
}

define void @ursa.check.arrive(ptr %waiting, i64 %site) {
  %seat = call ptr @ursa.check.seat(ptr %waiting)
  %narrow = trunc i64 %site to i32
  %ticket = add i32 %narrow, 1
  store i32 %ticket, ptr %seat
  ret void
}

; The first item to leave has the meeting judged, which empties the seats of the others.
define void @ursa.check.depart(ptr %waiting, i64 %site) {
  %seat = call ptr @ursa.check.seat(ptr %waiting)
  %ticket = load i32, ptr %seat
  %is_first = icmp ne i32 %ticket, 0
  %wanted = zext i1 %is_first to i64
  call i32 @ursa.check.watch(i64 %wanted, i64 %site, ptr null, ptr null, ptr null)
  ret void
}
