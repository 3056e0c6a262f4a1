; Two scalar addresses stand for the whole chunk, which then goes one way.

declare i1 @ursa.inside(ptr, i64, i64, i64)
declare ptr @ursa.redirect(ptr, ptr, i64)

define void @checked(ptr %a, ptr %b, i64 %n, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %at = getelementptr i32, ptr %b, i64 %id
  %inside = call i1 @ursa.inside(ptr %at, i64 %n, i64 4096, i64 4)
  br i1 %inside, label %quick, label %slow
quick:
  %plain = load i32, ptr %at
  br label %join
slow:
  %safe = call ptr @ursa.redirect(ptr %at, ptr %b, i64 %id)
  %judged = load i32, ptr %safe
  br label %join
join:
  %value = phi i32 [ %plain, %quick ], [ %judged, %slow ]
  store i32 %value, ptr %own
  ret void
}

; $ ursa-opt --width 8 emit --only 'ptrtoint|masked'
; @checked:
;   %t0 = ptrtoint ptr %t1 to i64
;   %t2 = ptrtoint ptr %t3 to i64
