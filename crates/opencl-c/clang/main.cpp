// ursa-clang: clang's front end, which the library starts once for each compilation.
//
//   ursa-clang IDENTITY CC1_OPTION... <source >bitcode 2>log
//
// Clang cannot recover from a crash or from the end of its stack, so it has a process of its own.
// It is linked without its driver, LLVM's passes or a target, and so starts quickly.

#include <csignal>
#include <cstdlib>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <clang/Basic/DiagnosticParse.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace {

struct Header {
  const char *name, *start, *end;
};

// The build script defines IDENTITY, HEADER_FOLDER and `headers`. A NUL follows each one's end.
#include "embedded.inc"

// The same whatever `ulimit -s` says, and within the room that Linux always leaves for a stack.
constexpr rlim_t STACK_BYTES = 100 << 20;

// Clang warns of the pragma of an extension that it does not know, or not in this version of the
// language. Each that the device has is a macro, and its pragma is in order.
class AcceptExtensions : public clang::PPCallbacks {
  clang::DiagnosticsEngine &diagnostics;

public:
  explicit AcceptExtensions(clang::DiagnosticsEngine &diagnostics) : diagnostics(diagnostics) {}

  void PragmaOpenCLExtension(clang::SourceLocation from, const clang::IdentifierInfo *name,
                             clang::SourceLocation to, unsigned) override {
    if (!name->hasMacroDefinition())
      return;
    diagnostics.pushMappings(from);
    for (auto warning : {clang::diag::warn_pragma_unknown_extension,
                         clang::diag::warn_pragma_unsupported_extension})
      diagnostics.setSeverity(warning, clang::diag::Severity::Ignored, from);
    diagnostics.popMappings(to);
  }
};

// Clang lists a template's constructor with the variable that it is for, though that has the wrong
// address space there, and LLVM would not read the module. Only a native linker needs it.
void mend_constructors(llvm::Module &module) {
  llvm::GlobalVariable *list = module.getNamedGlobal("llvm.global_ctors");
  if (!list)
    return;
  for (llvm::Value *entry : list->getInitializer()->operand_values()) {
    auto *fields = llvm::cast<llvm::ConstantStruct>(entry);
    fields->setOperand(2, llvm::Constant::getNullValue(fields->getType()->getElementType(2)));
  }
}

class Translate : public clang::ASTFrontendAction {
  llvm::LLVMContext context;
  clang::CodeGenerator *generator = nullptr;

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef file) override {
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<AcceptExtensions>(compiler.getDiagnostics()));
    auto made = clang::CreateLLVMCodeGen(compiler, file, context);
    generator = made.get();
    return made;
  }

  void EndSourceFileAction() override {
    if (!generator || getCompilerInstance().getDiagnostics().hasErrorOccurred())
      return;
    mend_constructors(*generator->GetModule());
    llvm::WriteBitcodeToFile(*generator->GetModule(), llvm::outs());
  }
};

void settle_process() {
  // A bad source leaves no core file, and an endless one does not outlive its host.
  prctl(PR_SET_DUMPABLE, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  rlimit stack;
  getrlimit(RLIMIT_STACK, &stack);
  stack.rlim_cur = std::min(STACK_BYTES, stack.rlim_max);
  setrlimit(RLIMIT_STACK, &stack);
}

// The machine's files, with clang's own headers over them.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files() {
  auto all = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  auto own = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  for (auto [name, start, end] : headers)
    own->addFile(llvm::Twine(HEADER_FOLDER "/") + name, 0,
                 llvm::MemoryBuffer::getMemBuffer(llvm::StringRef(start, end - start)));
  all->pushOverlay(own);
  return all;
}

} // namespace

int main(int count, const char **words) {
  // The library keys its cache by the identity, so no other build may answer for it.
  if (count < 2 || llvm::StringRef(words[1]) != IDENTITY) {
    llvm::errs() << "it belongs to another build of Ursa\n";
    return 2;
  }
  settle_process();

  auto invocation = std::make_shared<clang::CompilerInvocation>();
  auto file_system = files();
  clang::DiagnosticOptions plain;
  auto early = clang::CompilerInstance::createDiagnostics(*file_system, plain);
  if (!clang::CompilerInvocation::CreateFromArgs(*invocation, {words + 2, words + count}, *early))
    return 1;
  invocation->getHeaderSearchOpts().ResourceDir = llvm::sys::path::parent_path(HEADER_FOLDER);
  // Or a file of that name in the current folder would stand in for the default header.
  for (std::string &name : invocation->getPreprocessorOpts().Includes)
    name.insert(0, HEADER_FOLDER "/");
  invocation->getFrontendOpts().DisableFree = true;

  clang::CompilerInstance compiler(invocation);
  compiler.setVirtualFileSystem(file_system);
  compiler.createDiagnostics();
  Translate action;
  bool succeeded = compiler.ExecuteAction(action);
  llvm::outs().flush();
  // Destructors would only take time.
  std::_Exit(succeeded && !llvm::outs().has_error() ? 0 : 1);
}
