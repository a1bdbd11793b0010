/* protocol/security/openssl.h: OpenSSL, loaded when it is first needed.
 *
 * Merely linking it would add 1.5 ms to every start and 2 MB to every idle broker. So its
 * functions are called through a table: `openssl.SSL_new(context)`. That also works for those of
 * its macros that expand to a single call, once the function behind them is listed here. */
#ifndef PROTOCOL_SECURITY_OPENSSL_H
#define PROTOCOL_SECURITY_OPENSSL_H

#include <openssl/err.h>
#include <openssl/hmac.h>
#include <openssl/pkcs12.h>
#include <openssl/provider.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "base/error.h"

/* clang-format off */
#define OPENSSL_FUNCTIONS(F)                                                                      \
    F(ASN1_INTEGER_set_uint64) F(BIO_ctrl) F(BIO_free) F(BIO_get_data) F(BIO_meth_free)           \
    F(BIO_meth_new) F(BIO_meth_set_ctrl) F(BIO_meth_set_write) F(BIO_new) F(BIO_new_mem_buf)      \
    F(BIO_new_socket) F(BIO_s_mem) F(BIO_set_data) F(BIO_set_init) F(CRYPTO_memcmp)               \
    F(ERR_clear_error) F(ERR_peek_error) F(ERR_reason_error_string) F(EVP_Digest)                 \
    F(EVP_PKEY_Q_keygen) F(EVP_PKEY_free) F(EVP_sha256) F(EVP_sha512) F(HMAC) F(OPENSSL_cipher_name) \
    F(OPENSSL_sk_num) F(OPENSSL_sk_free)                                   \
    F(OPENSSL_sk_value) F(OSSL_PROVIDER_try_load) F(PEM_read_bio_PrivateKey) F(PEM_read_bio_X509) \
    F(PEM_write_bio_PrivateKey) F(PEM_write_bio_X509) F(PKCS12_free) F(PKCS12_parse)              \
    F(PKCS5_PBKDF2_HMAC) F(RAND_bytes) F(SSL_CTX_add_client_CA)                                   \
    F(SSL_CTX_ctrl) F(SSL_CTX_free) F(SSL_CTX_get_cert_store) F(SSL_CTX_new)                      \
    F(SSL_CTX_set_cipher_list) F(SSL_CTX_set_ciphersuites) F(SSL_CTX_set_default_read_buffer_len) \
    F(SSL_CTX_set_default_verify_paths) F(SSL_CTX_set_num_tickets) F(SSL_CTX_set_options)         \
    F(SSL_CTX_set_verify) F(SSL_CTX_use_PrivateKey) F(SSL_CTX_use_certificate) F(SSL_ctrl)        \
    F(SSL_do_handshake) F(SSL_free) F(SSL_get0_param) F(SSL_get0_peer_certificate)                \
    F(SSL_get_error) F(SSL_get_verify_result) F(SSL_has_pending) F(SSL_is_init_finished)          \
    F(SSL_new) F(SSL_read_ex) F(SSL_set1_host) F(SSL_set_accept_state) F(SSL_set_bio)             \
    F(SSL_set_connect_state) F(SSL_shutdown) F(SSL_write_ex) F(TLS_method)                        \
    F(X509V3_EXT_nconf_nid) F(X509V3_set_ctx) F(X509_EXTENSION_free) F(X509_NAME_add_entry_by_txt) \
    F(X509_NAME_print_ex) F(X509_STORE_add_cert) F(X509_STORE_set_flags)                          \
    F(X509_VERIFY_PARAM_set1_ip_asc) F(X509_add_ext) F(X509_check_private_key)                    \
    F(X509_cmp_current_time) F(X509_free) F(X509_get_serialNumber) F(X509_get_subject_name)       \
    F(X509_getm_notAfter) F(X509_getm_notBefore) F(X509_gmtime_adj) F(X509_new)                   \
    F(X509_set_issuer_name) F(X509_set_pubkey) F(X509_set_version) F(X509_sign)                   \
    F(X509_verify_cert_error_string) F(d2i_PKCS12)
/* clang-format on */

struct openssl_functions {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a member's name cannot stand in parentheses. */
#define OPENSSL_MEMBER(name) __typeof__(name) *name;
    OPENSSL_FUNCTIONS(OPENSSL_MEMBER)
#undef OPENSSL_MEMBER
};

/* Filled once for the whole process, by the first openssl_load. */
extern struct openssl_functions openssl;

/* Call it, from any thread, before anything else in this folder. -ENOTSUP if there is no library.
 */
int openssl_load(struct error *error);

/* OpenSSL's words for the failure of its last call on this thread, which it then forgets. */
const char *openssl_reason(void);

#endif
