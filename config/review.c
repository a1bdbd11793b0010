/* config/review.c: sorts the given keys into known, ignored and unknown. */
#include "config/review.h"

#include "config/layers.h"
#include "config/security.h"

static void warn_of_spare_directories(const struct broker_config *config, struct logger *logger)
{
    struct resolved dirs = layers_resolve_named(config, "log.dirs");
    if (!dirs.setting.is_verbatim && dirs.value.text.size > config->data_dir.size + 1) {
        logger_warn(logger, "%.*s: of log.dirs, only %s is used", STR_ARG(dirs.setting.origin),
                    config->data_dir.data);
    }
}

void config_review(const struct broker_config *config, const struct settings *given,
                   struct logger *logger)
{
    struct buffer ignored = {0};
    for (size_t i = 0; i < given->count; i++) {
        const struct setting *setting = &given->items[i];
        struct key key;
        struct error error;
        if (security_reads(config, setting->key)) {
            continue;
        }
        if (catalog_ignores(config, setting->key)) {
            buffer_format(&ignored, "%s%s", ignored.size > 0 ? ", " : "", setting->key.data);
        } else if (catalog_require(config, SCOPE_BROKER, setting->key, &key, &error) < 0) {
            setting_blame(setting, &error);
            logger_warn(logger, "%s", error.message);
        } else if (key.alias_of != NULL && (key.flags & KEY_UNLISTED)) {
            logger_info(logger, "%s is read as %s, which is Kafka's name for it", key.name,
                        key.alias_of);
        }
    }
    if (ignored.size > 0) {
        logger_info(logger, "ignored, as they mean nothing to klamm: %s", buffer_text(&ignored));
    }
    buffer_fini(&ignored);
    warn_of_spare_directories(config, logger);
}
