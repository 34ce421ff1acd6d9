/* The device's state: its registers, its clock and its last error. */
#include "state.h"

#include <stdarg.h>

const char* heddle_status_text(enum heddle_status status) {
  static const char* const texts[] = {
      [HEDDLE_OK] = "no error",
      [HEDDLE_PENDING] = "the command has not ended",
      [HEDDLE_ERROR_NO_DEVICE] = "no card is started",
      [HEDDLE_ERROR_INVALID] = "invalid argument",
      [HEDDLE_ERROR_HOST_MEMORY] = "out of host memory",
      [HEDDLE_ERROR_DEVICE_MEMORY] = "out of device memory",
      [HEDDLE_ERROR_MODULE] = "malformed module",
      [HEDDLE_ERROR_FAULT] = "the kernel faulted",
      [HEDDLE_ERROR_NESTING] = "the kernel's list of nested launches is corrupt or too deep",
      [HEDDLE_ERROR_WATCHDOG] = "the watchdog ended the kernel",
      [HEDDLE_ERROR_DMA] = "the card was refused an address",
      [HEDDLE_ERROR_TIMEOUT] = "the firmware does not answer",
      [HEDDLE_ERROR_RESET] = "the card was reset",
      [HEDDLE_ERROR_FIRMWARE] = "the firmware is of another release"};
  return (unsigned)status < sizeof texts / sizeof *texts ? texts[status] : "unknown status";
}

const char* heddle_last_error(const struct heddle_device* device) { return device->error; }

uint16_t heddle_pci_function(const struct heddle_device* device) { return device->function; }

struct message {
  char* text;
  unsigned length;
};

static void put(struct message* message, char character) {
  if (message->length + 1 < HEDDLE_MESSAGE_BYTES) message->text[message->length++] = character;
  message->text[message->length] = '\0';
}

static void put_text(struct message* message, const char* text) {
  while (*text) put(message, *text++);
}

static void put_number(struct message* message, uint64_t value, unsigned base) {
  if (value >= base) put_number(message, value / base, base);
  put(message, "0123456789abcdef"[value % base]);
}

enum heddle_status heddle_fail(struct heddle_device* device, enum heddle_status status,
                               const char* format, ...) {
  struct message message = {device->error, 0};
  va_list values;
  va_start(values, format);
  for (; *format; ++format) {
    if (*format != '%') {
      put(&message, *format);
    } else if (*++format == 's') {
      put_text(&message, va_arg(values, const char*));
    } else {
      if (*format == 'x') put_text(&message, "0x");
      put_number(&message, va_arg(values, uint64_t), *format == 'x' ? 16 : 10);
    }
  }
  va_end(values);
  return status;
}

void heddle_warn(struct heddle_device* device, const char* message) {
  if (device->bus.warn) device->bus.warn(device->bus.context, message);
}

const struct heddle_limits* heddle_limits(const struct heddle_device* device) {
  return &device->limits;
}

uint64_t heddle_now_ns(const struct heddle_device* device) {
  return device->bus.now_ns(device->bus.context);
}

uint64_t heddle_read_register(struct heddle_device* device, uint32_t offset) {
  return device->bus.read(device->bus.context, device->registers + offset);
}

void heddle_write_register(struct heddle_device* device, uint32_t offset, uint64_t value) {
  device->bus.write(device->bus.context, device->registers + offset, value);
}
