/* protocol/security/certificate.c: fills in and signs X.509 certificates. */
#include "protocol/security/certificate.h"

#include <arpa/inet.h>

#include "protocol/security/secret.h"

enum { DAY_SECONDS = 24 * 60 * 60 };

static void add_extension(X509 *certificate, X509 *issuer, int kind, const char *value)
{
    X509V3_CTX context = {0};
    openssl.X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);
    X509_EXTENSION *extension = openssl.X509V3_EXT_nconf_nid(NULL, &context, kind, value);
    ASSERT(extension != NULL && openssl.X509_add_ext(certificate, extension, -1));
    openssl.X509_EXTENSION_free(extension);
}

static void add_hosts(X509 *certificate, X509 *issuer, const char *const *hosts)
{
    static const char name_characters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._";
    struct buffer list = {0};

    for (; hosts != NULL && *hosts != NULL; hosts++) {
        struct in6_addr address;
        const char *separator = list.size > 0 ? "," : "";
        if (inet_pton(AF_INET, *hosts, &address) == 1 ||
            inet_pton(AF_INET6, *hosts, &address) == 1) {
            buffer_format(&list, "%sIP:%s", separator, *hosts);
        } else if (**hosts != '\0' && (*hosts)[strspn(*hosts, name_characters)] == '\0') {
            buffer_format(&list, "%sDNS:%s", separator, *hosts);
        }
    }
    if (list.size > 0) {
        add_extension(certificate, issuer, NID_subject_alt_name, buffer_text(&list));
    }
    buffer_fini(&list);
}

struct keystore certificate_make(const struct certificate_order *order)
{
    struct keystore made = {.key = openssl.EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256")};
    X509 *certificate = openssl.X509_new();
    ASSERT(made.key != NULL && certificate != NULL);
    VEC_PUSH(&made.certificates, certificate);
    const struct keystore *signer = order->issuer != NULL ? order->issuer : &made;
    X509 *issuer = signer->certificates.items[0];

    uint64_t serial;
    secret_fill(&serial, sizeof serial);
    ASSERT(openssl.X509_set_version(certificate, X509_VERSION_3));
    ASSERT(openssl.ASN1_INTEGER_set_uint64(openssl.X509_get_serialNumber(certificate), serial | 1));
    /* From yesterday, for clients whose clocks lag. */
    ASSERT(openssl.X509_gmtime_adj(openssl.X509_getm_notBefore(certificate), -DAY_SECONDS));
    ASSERT(openssl.X509_gmtime_adj(openssl.X509_getm_notAfter(certificate),
                                   (long)order->valid_days * DAY_SECONDS));
    ASSERT(openssl.X509_NAME_add_entry_by_txt(openssl.X509_get_subject_name(certificate), "CN",
                                              MBSTRING_UTF8, (const uint8_t *)order->common_name,
                                              -1, -1, 0));
    ASSERT(openssl.X509_set_issuer_name(certificate, openssl.X509_get_subject_name(issuer)));
    ASSERT(openssl.X509_set_pubkey(certificate, made.key));

    add_extension(certificate, issuer, NID_subject_key_identifier, "hash");
    if (order->issuer == NULL) {
        add_extension(certificate, issuer, NID_basic_constraints, "critical,CA:TRUE");
        add_extension(certificate, issuer, NID_key_usage, "critical,keyCertSign,cRLSign");
    } else {
        add_extension(certificate, issuer, NID_authority_key_identifier, "keyid,issuer");
        add_extension(certificate, issuer, NID_basic_constraints, "critical,CA:FALSE");
        add_extension(certificate, issuer, NID_key_usage, "critical,digitalSignature");
        add_extension(certificate, issuer, NID_ext_key_usage, "serverAuth,clientAuth");
        add_hosts(certificate, issuer, order->hosts);
    }
    ASSERT(openssl.X509_sign(certificate, signer->key, openssl.EVP_sha256()) > 0);
    return made;
}

bool certificate_is_usable(const struct keystore *store)
{
    bool is_usable =
        store->key != NULL && store->certificates.count > 0 &&
        openssl.X509_check_private_key(store->certificates.items[0], store->key) &&
        openssl.X509_cmp_current_time(openssl.X509_getm_notAfter(store->certificates.items[0])) > 0;
    openssl.ERR_clear_error();
    return is_usable;
}
