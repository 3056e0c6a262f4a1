; The test fills in the words in capitals.
declare TYPE @outlined(TYPE, <2 x i1>)
declare i64 @ursa.item()
declare void @ursa.barrier()
define void @ursa.item_kernel(ptr %args) {
entry:
  %array = alloca [8 x TYPE], align 16
  %p = load ptr, ptr %args, align 8
  %n = load i64, ptr %p, align 8
  %id = call i64 @ursa.item()
  %own.at = getelementptr TYPE, ptr %p, i64 %id
  %own = load TYPE, ptr %own.at, align 1
  %inside = icmp ult i64 %id, %n
  br i1 %inside, label %masked, label %join
masked:
  %index.at = getelementptr i32, ptr %p, i64 %id
  %index = load i32, ptr %index.at, align 4
  %far = getelementptr TYPE, ptr %p, i32 %index
  %gathered = load TYPE, ptr %far, align 1
  %first.at = getelementptr [3 x TYPE], ptr %p, i64 %id, i64 0
  %second.at = getelementptr [3 x TYPE], ptr %p, i64 %id, i64 1
  %first = load TYPE, ptr %first.at, align 1
  %second = load TYPE, ptr %second.at, align 1
  store TYPE %second, ptr %first.at, align 1
  store TYPE %first, ptr %second.at, align 1
  %result = ARITHMETIC
  %back = sub i64 %n, %id
  %back.at = getelementptr TYPE, ptr %p, i64 %back
  store TYPE %result, ptr %back.at, align 1
  store TYPE %result, ptr %p, align 1
  store TYPE %result, ptr %far, align 1
  %element = getelementptr TYPE, ptr %array, i32 %index
  store TYPE %result, ptr %element, align 1
  %called = call TYPE @outlined(TYPE %own, <2 x i1> <i1 true, i1 trunc (i64 ptrtoint (ptr @outlined to i64) to i1)>)
  br label %join
join:
  %merged = phi TYPE [ %called, %masked ], [ zeroinitializer, %entry ]
  %shared = load TYPE, ptr %p, align 1
  %stays = icmp ne i64 %id, 5
  br i1 %stays, label %wait, label %exit
wait:
  call void @ursa.barrier()
  %kept = load TYPE, ptr %array, align 16
  %either = select i1 %inside, TYPE %merged, TYPE %shared
  %chosen = select i1 trunc (i64 ptrtoint (ptr @outlined to i64) to i1), TYPE %either, TYPE %kept
  store TYPE %chosen, ptr %own.at, align 1
  br label %exit
exit:
  ret void
}
