; The redirect takes each item's id, yet gives one result for one address. So checking adds no mask
; or gather.

declare i1 @ursa.inside(ptr, i64, i64, i64)
declare ptr @ursa.redirect(ptr, ptr, i64)

define void @uniform(ptr %a, ptr %b, i64 %n, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %at = getelementptr i32, ptr %b, i64 %n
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

define void @linear(ptr %a, ptr %b, i64 %n, i64 %id) {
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

; $ ursa-opt prepare lower shapes --only 'inside|redirect|phi'
; @uniform:
;   v0: i1 = inside(4) v1, Argument(16), 4096  ; uniform
;   v2: ptr = call @"ursa.redirect" v1, Argument(8), Item  ; uniform
;   v3: i32 = phi [b1, b2] v4, v5  ; uniform
; @linear:
;   v0: i1 = inside(4) v1, Argument(16), 4096  ; uniform
;   v2: ptr = call @"ursa.redirect" v1, Argument(8), Item  ; varying
;   v3: i32 = phi [b1, b2] v4, v5  ; varying
