; A mark ends with its instruction, so the loops around a kernel's code have no line.

define void @copy(ptr %a, ptr %b) {
  %x = load i32, ptr %b, !dbg !DILocation(line: 2, scope: !2)
  store i32 %x, ptr %a, !dbg !DILocation(line: 3, scope: !2)
  ret void
}

!llvm.module.flags = !{!3}
!llvm.dbg.cu = !{!1}
!0 = !DIFile(filename: "copy.cl", directory: "")
!1 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !0)
!2 = distinct !DISubprogram(name: "copy", file: !0, unit: !1, spFlags: DISPFlagDefinition)
!3 = !{i32 2, !"Debug Info Version", i32 3}

; $ ursa-opt --width 1 emit --only ';@|(load|store) i32'
; @copy:
;   store i32 0, ptr %t0, align 1
;   ;@line 2 "copy.cl"
;   %t1 = load i32, ptr %t2, align 1
;   ;@
;   ;@line 3 "copy.cl"
;   store i32 %t1, ptr %t3, align 1
;   ;@
;   %t4 = load i32, ptr %t0, align 1
