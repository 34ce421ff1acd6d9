#include "sw/compiler/cc/code_generator.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/RegisterTargetPassConfigCallback.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/RISCVISAInfo.h>

#include "sw/compiler/cc/backend/backend.hpp"
#include "sw/compiler/cc/error.hpp"
#include "sw/compiler/cc/ir.hpp"
#include "sw/compiler/cc/long_code.hpp"
#include "sw/compiler/reconvergence/hooks.hpp"

namespace heddle::compiler {

using namespace llvm;

void initialise_llvm() {
  LLVMInitializeRISCVTargetInfo();
  LLVMInitializeRISCVTarget();
  LLVMInitializeRISCVTargetMC();
  LLVMInitializeRISCVAsmParser();
  LLVMInitializeRISCVAsmPrinter();
  install_backend();
}

std::vector<std::string> isa_features() {
  return cantFail(RISCVISAInfo::parseArchString(isa_name, false))->toFeatures();
}

std::unique_ptr<TargetMachine> make_target_machine() {
  const Triple triple("riscv64-unknown-elf");
  std::string problem;
  const Target* target = TargetRegistry::lookupTarget(triple, problem);
  if (!target) throw CompileError(problem);
  TargetOptions options;
  options.MCOptions.ABIName = "lp64";
  options.MCOptions.AsmVerbose = true;
  options.EmitStackSizeSection = true;
  options.TrapUnreachable = options.NoTrapAfterNoreturn = true;
  return std::unique_ptr<TargetMachine>(
      target->createTargetMachine(triple, "generic-rv64", join(isa_features(), ","), options,
                                  Reloc::PIC_, CodeModel::Medium, CodeGenOptLevel::Default));
}

std::string generate_code(llvm::Module& module, TargetMachine& machine, const Settings& settings,
                          Reconvergence& reconvergence, bool as_text) {
  // LLVM's own convention for internal functions passes arguments in registers that a cap reserves.
  for (Function& function : module) {
    function.setCallingConv(CallingConv::C);
    for (CallInst* call : calls_of(&function)) call->setCallingConv(CallingConv::C);
  }
  cut_long_blocks(module);
  cap_registers(module, settings);
  const RegisterTargetPassConfigCallback hook(
      [&](TargetMachine&, PassManagerBase&, TargetPassConfig* config) {
        add_backend(*config, settings);
        reconvergence.add_machine_passes(*config);
      });
  TargetLibraryInfoImpl no_c_library(module.getTargetTriple());
  no_c_library.disableAllFunctions();

  SmallString<0> code;
  raw_svector_ostream stream(code);
  {
    legacy::PassManager passes;
    passes.add(new TargetLibraryInfoWrapperPass(no_c_library));
    passes.add(createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
    machine.addPassesToEmitFile(
        passes, stream, nullptr,
        as_text ? CodeGenFileType::AssemblyFile : CodeGenFileType::ObjectFile);
    passes.run(module);
  }
  return std::string(code);
}

}  // namespace heddle::compiler
