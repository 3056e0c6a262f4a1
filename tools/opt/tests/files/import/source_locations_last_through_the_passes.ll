; What a pass makes has the location of what it replaces: here the parts of a copy, the end of a
; block at a barrier, and the return that moves to a new block.

declare void @ursa.barrier()

define void @located(ptr %a, ptr %b) {
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %b, i64 4, i1 false), !dbg !DILocation(line: 2, column: 8, scope: !2)
  call void @ursa.barrier(), !dbg !DILocation(line: 3, column: 5, scope: !2)
  ret void, !dbg !DILocation(line: 4, column: 1, scope: !2)
}

!llvm.module.flags = !{!3}
!llvm.dbg.cu = !{!1}
!0 = !DIFile(filename: "copy.cl", directory: "")
!1 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !0)
!2 = distinct !DISubprogram(name: "located", file: !0, unit: !1, spFlags: DISPFlagDefinition)
!3 = !{i32 2, !"Debug Info Version", i32 3}

; $ ursa-opt prepare lower
; @located:
; b0:
;   v0: i32 = load Argument(8) at copy.cl:2:8
;   v1: void = store Argument(0), v0 at copy.cl:2:8
;   barrier b1 at copy.cl:3:5
; b1:
;   return at copy.cl:4:1
