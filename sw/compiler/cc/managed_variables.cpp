#include "sw/compiler/cc/managed_variables.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "sw/compiler/cc/error.hpp"
#include "sw/compiler/cc/ir.hpp"
#include "sw/compiler/client/managed_variable.hpp"

namespace heddle::compiler {

using namespace llvm;

namespace {

/// The section that `__managed__` names, and then the attribute that stands for it.
constexpr StringLiteral managed_mark = "heddle.managed";

std::vector<GlobalVariable*> managed_variables(llvm::Module& module) {
  std::vector<GlobalVariable*> variables;
  for (GlobalVariable& variable : module.globals()) {
    if (variable.hasAttribute(managed_mark)) variables.push_back(&variable);
  }
  return variables;
}

void find_holders(Constant& constant, SetVector<GlobalVariable*>& holders) {
  for (User* user : constant.users()) {
    if (auto* holder = dyn_cast<GlobalVariable>(user)) {
      const StringRef name = holder->getName();
      if (!name.starts_with("llvm.") && name != "__clang_gpu_used_external") holders.insert(holder);
    } else if (isa<Constant>(user) && !isa<GlobalValue>(user)) {
      find_holders(*cast<Constant>(user), holders);
    }
  }
}

/// Clang copies a local array's or structure's initial value from a constant.
bool initialise_in_place(GlobalVariable& holder) {
  convertUsersOfConstantsToInstructions({&holder});
  const auto is_copy = [](const User* user) { return isa<MemCpyInst>(user); };
  if (!holder.hasPrivateLinkage() || !holder.isConstant() || !all_of(holder.users(), is_copy)) {
    return false;
  }
  for (User* user : make_early_inc_range(holder.users())) {
    auto* copy = cast<MemCpyInst>(user);
    IRBuilder<>(copy).CreateAlignedStore(holder.getInitializer(), copy->getRawDest(),
                                         copy->getDestAlign().valueOrOne());
    copy->eraseFromParent();
  }
  holder.eraseFromParent();
  return true;
}

/// A managed variable's address is no constant. Gives the variables that still take it for one.
std::vector<GlobalVariable*> holders_of(const std::vector<GlobalVariable*>& variables) {
  SetVector<GlobalVariable*> holders;
  for (GlobalVariable* variable : variables) find_holders(*variable, holders);
  std::vector<GlobalVariable*> lasting;
  for (GlobalVariable* holder : holders) {
    if (!initialise_in_place(*holder)) lasting.push_back(holder);
  }
  return lasting;
}

void redirect_uses(GlobalVariable& variable, function_ref<Value*(IRBuilder<>&)> find_address) {
  convertUsersOfConstantsToInstructions({&variable});
  // A phi must have one value for a block, however many edges come from there.
  DenseMap<Instruction*, Value*> addresses;
  for (Use& use : make_early_inc_range(variable.uses())) {
    auto* place = dyn_cast<Instruction>(use.getUser());
    if (!place || place->getFunction()->getName() == "__cuda_register_globals") continue;
    if (auto* phi = dyn_cast<PHINode>(place)) place = phi->getIncomingBlock(use)->getTerminator();
    Value*& address = addresses[place];
    IRBuilder<> builder(place);
    if (!address) address = find_address(builder);
    use.set(address);
  }
}

GlobalVariable* describe_managed(GlobalVariable& variable) {
  llvm::Module& module = *variable.getParent();
  IRBuilder<> builder(module.getContext());
  PointerType* pointer = variable.getType();
  StructType* type = StructType::get(pointer, pointer, builder.getInt64Ty(), builder.getInt64Ty());
  auto* record = new GlobalVariable(module, type, false, variable.getLinkage(), nullptr,
                                    Twine(managed_variable_prefix) + variable.getName(), nullptr,
                                    GlobalValue::NotThreadLocal, variable.getAddressSpace(), true);
  record->setAlignment(Align(alignof(ManagedVariable)));
  if (variable.isDeclaration()) return record;

  const DataLayout& layout = module.getDataLayout();
  Constant* null = Constant::getNullValue(pointer);
  const Constant* value = variable.getInitializer();
  record->setInitializer(ConstantStruct::get(
      type, null, value->isNullValue() || isa<UndefValue>(value) ? null : &variable,
      builder.getInt64(layout.getTypeAllocSize(variable.getValueType())),
      builder.getInt64(variable.getPointerAlignment(layout).value())));
  appendToCompilerUsed(module, {record});
  return record;
}

/// `ptr find(ptr slot, ptr shadow)`. Only the first call for a slot reaches the runtime.
Function* make_managed_finder(llvm::Module& host) {
  LLVMContext& context = host.getContext();
  IRBuilder<> builder(context);
  Type* pointer = builder.getPtrTy();
  Function* finder = Function::Create(FunctionType::get(pointer, {pointer, pointer}, false),
                                      Function::InternalLinkage, "__heddle_find_managed", host);
  finder->addFnAttr(Attribute::AlwaysInline);
  finder->setDoesNotThrow();
  BasicBlock* entry = BasicBlock::Create(context, "", finder);
  BasicBlock* ask = BasicBlock::Create(context, "", finder);
  BasicBlock* known = BasicBlock::Create(context, "", finder);
  const Align alignment(sizeof(void*));

  builder.SetInsertPoint(entry);
  LoadInst* cached = builder.CreateAlignedLoad(pointer, finder->getArg(0), alignment);
  cached->setAtomic(AtomicOrdering::Acquire);
  builder.CreateCondBr(builder.CreateIsNull(cached), ask, known);
  builder.SetInsertPoint(ask);
  Value* address = builder.CreateCall(
      host.getOrInsertFunction("__cudaManagedAddress", pointer, pointer), finder->getArg(1));
  builder.CreateAlignedStore(address, finder->getArg(0), alignment)
      ->setAtomic(AtomicOrdering::Release);
  builder.CreateRet(address);
  builder.SetInsertPoint(known);
  builder.CreateRet(cached);
  return finder;
}

void initialise_at_start(llvm::Module& host, const std::vector<GlobalVariable*>& holders) {
  // The first that is open to programs, and so just after the device code is registered.
  constexpr int priority = 101;
  if (holders.empty()) return;
  IRBuilder<> builder(host.getContext());
  Function* constructor =
      Function::Create(FunctionType::get(builder.getVoidTy(), false), Function::InternalLinkage,
                       "__heddle_point_to_managed", host);
  builder.SetInsertPoint(BasicBlock::Create(host.getContext(), "", constructor));
  for (GlobalVariable* holder : holders) {
    builder.CreateAlignedStore(holder->getInitializer(), holder, holder->getAlign());
    holder->setInitializer(Constant::getNullValue(holder->getValueType()));
    holder->setConstant(false);
  }
  builder.CreateRetVoid();
  appendToGlobalCtors(host, constructor, priority);
}

}  // namespace

void mark_managed_variables(llvm::Module& module) {
  for (GlobalVariable& variable : module.globals()) {
    if (variable.getSection() != managed_mark) continue;
    variable.setSection("");
    variable.addAttribute(managed_mark);
  }
}

void redirect_managed_on_device(llvm::Module& device) {
  const std::vector<GlobalVariable*> variables = managed_variables(device);
  if (variables.empty()) return;
  if (const auto holders = holders_of(variables); !holders.empty()) {
    throw CompileError(
        "the address of a __managed__ variable is not a constant, so it cannot "
        "initialise '" +
        demangle(holders.front()->getName()) + "'");
  }
  removeFromUsedLists(device, [&](Constant* used) { return is_contained(variables, used); });
  for (GlobalVariable* variable : variables) {
    GlobalVariable* record = describe_managed(*variable);
    redirect_uses(*variable, [&](IRBuilder<>& builder) {
      LoadInst* address = builder.CreateLoad(variable->getType(), record);
      address->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(device.getContext(), {}));
      return address;
    });
    if (variable->isDeclaration()) continue;
    // It is now only the initial value.
    variable->setComdat(nullptr);
    variable->setLinkage(GlobalValue::PrivateLinkage);
    variable->setExternallyInitialized(false);
    variable->eraseMetadata(LLVMContext::MD_dbg);
  }
}

void redirect_managed_on_host(llvm::Module& host) {
  mark_managed_variables(host);
  const std::vector<GlobalVariable*> variables = managed_variables(host);
  if (variables.empty()) return;
  initialise_at_start(host, holders_of(variables));
  Function* finder = make_managed_finder(host);
  for (GlobalVariable* variable : variables) {
    PointerType* pointer = variable->getType();
    auto* slot = new GlobalVariable(host, pointer, false, GlobalValue::InternalLinkage,
                                    Constant::getNullValue(pointer), variable->getName() + ".at");
    std::vector<CallInst*> calls;
    redirect_uses(*variable, [&](IRBuilder<>& builder) {
      return calls.emplace_back(builder.CreateCall(finder, {slot, slot}));
    });
    // Only now, or these uses would be redirected too.
    for (CallInst* call : calls) call->setArgOperand(1, variable);
  }
}

}  // namespace heddle::compiler
