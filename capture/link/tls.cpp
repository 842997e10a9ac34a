#include "capture/link/tls.h"

#include <mbedtls/md.h>
#include <mbedtls/ssl.h>
#include <mbedtls/version.h>
#include <sys/random.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <stdexcept>
#include <utility>

namespace bufscope::link {
namespace {

// ChaCha20 is quick on a Raspberry Pi 4, which has no AES instructions. With ECDHE, a recording of
// the link stays closed to one who learns the token later.
constexpr std::array kSuites{MBEDTLS_TLS_ECDHE_PSK_WITH_CHACHA20_POLY1305_SHA256, 0};
constexpr std::string_view kIdentity = "bufscope";
/// A record counts only when it is whole, so small ones get further on a link that keeps breaking.
constexpr std::size_t kRecordBytes = 2048;

const unsigned char* bytesOf(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

void requireSuccess(int result) {
  if (result < 0)
    throw std::runtime_error("TLS failed with Mbed TLS's code " + std::to_string(result));
}

int fillRandomly(void* /*unused*/, unsigned char* into, std::size_t size) {
  return std::cmp_equal(TEMP_FAILURE_RETRY(getrandom(into, size, 0)), size)
             ? 0
             : MBEDTLS_ERR_SSL_NO_RNG;
}

}  // namespace

struct Tls::State {
  explicit State(std::string& bytesToSend) : output(bytesToSend) {
    mbedtls_ssl_config_init(&config);
    mbedtls_ssl_init(&context);
  }
  State(const State&) = delete;
  ~State() {
    mbedtls_ssl_free(&context);
    mbedtls_ssl_config_free(&config);
  }

  static int put(void* self, const unsigned char* bytes, std::size_t size) {
    static_cast<State*>(self)->output.append(reinterpret_cast<const char*>(bytes), size);
    return static_cast<int>(size);
  }

  static int get(void* self, unsigned char* into, std::size_t most) {
    std::string_view& input = static_cast<State*>(self)->input;
    const std::size_t size = input.copy(reinterpret_cast<char*>(into), most);
    input.remove_prefix(size);
    return size > 0 ? static_cast<int>(size) : MBEDTLS_ERR_SSL_WANT_READ;
  }

  mbedtls_ssl_config config{};
  mbedtls_ssl_context context{};
  std::string& output;
  std::string_view input;
  bool established = false;
};

Tls::Tls(Role role, std::string_view secret, std::string& output)
    : state_(std::make_unique<State>(output)) {
  std::array<unsigned char, 32> key{};
  requireSuccess(mbedtls_md(mbedtls_md_info_from_type(MBEDTLS_MD_SHA256), bytesOf(secret),
                            secret.size(), key.data()));
  mbedtls_ssl_config* config = &state_->config;
  requireSuccess(mbedtls_ssl_config_defaults(
      config, role == Role::Board ? MBEDTLS_SSL_IS_SERVER : MBEDTLS_SSL_IS_CLIENT,
      MBEDTLS_SSL_TRANSPORT_STREAM, MBEDTLS_SSL_PRESET_DEFAULT));
  mbedtls_ssl_conf_rng(config, fillRandomly, nullptr);
  mbedtls_ssl_conf_ciphersuites(config, kSuites.data());
  // By default it would take the slowest curve, which costs a small board seconds.
#if MBEDTLS_VERSION_MAJOR < 3
  static constexpr std::array kCurves{MBEDTLS_ECP_DP_SECP256R1, MBEDTLS_ECP_DP_NONE};
  mbedtls_ssl_conf_curves(config, kCurves.data());
#else
  static constexpr std::array<std::uint16_t, 2> kGroups{MBEDTLS_SSL_IANA_TLS_GROUP_SECP256R1, 0};
  mbedtls_ssl_conf_groups(config, kGroups.data());
  mbedtls_ssl_conf_max_tls_version(config, MBEDTLS_SSL_VERSION_TLS1_2);
#endif
  requireSuccess(
      mbedtls_ssl_conf_psk(config, key.data(), key.size(), bytesOf(kIdentity), kIdentity.size()));
  requireSuccess(mbedtls_ssl_setup(&state_->context, config));
  mbedtls_ssl_set_bio(&state_->context, state_.get(), State::put, State::get, nullptr);
}

Tls::~Tls() = default;

bool Tls::isEstablished() const { return state_->established; }

bool Tls::receive(std::string_view bytes, std::string& plain) {
  state_->input = bytes;
  int result = state_->established ? 0 : mbedtls_ssl_handshake(&state_->context);
  state_->established = result == 0;
  if (state_->established) {
    std::array<unsigned char, kRecordBytes> record;
    while ((result = mbedtls_ssl_read(&state_->context, record.data(), record.size())) > 0)
      plain.append(reinterpret_cast<const char*>(record.data()), result);
  }
  return result == MBEDTLS_ERR_SSL_WANT_READ && std::exchange(state_->input, {}).empty();
}

void Tls::send(std::string_view plain) {
  while (!plain.empty()) {
    const int size =
        mbedtls_ssl_write(&state_->context, bytesOf(plain), std::min(plain.size(), kRecordBytes));
    requireSuccess(size);
    plain.remove_prefix(size);
  }
}

}  // namespace bufscope::link
