package dev.federation.server.store.formats;

import static dev.federation.server.store.formats.Mapping.inverse;
import static dev.federation.server.store.formats.Mapping.map;
import static dev.federation.server.store.formats.Mapping.mapNullable;

import dev.federation.api.facts.PodSecurityCheck;
import dev.federation.api.facts.Privileges;
import dev.federation.server.core.scheduling.request.NamedObject;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An object of a bundle, without its document. */
record StoredObject(StoredRef ref, String digest, @Nullable StoredPrivileges privileges) {

    static StoredObject of(NamedObject object) {
        return new StoredObject(
                StoredRef.of(object.ref()), object.digest(), mapNullable(object.privileges(), StoredPrivileges::of));
    }

    NamedObject toDomain() {
        return new NamedObject(ref.toDomain(), digest, mapNullable(privileges, StoredPrivileges::toDomain));
    }

    record StoredPrivileges(
            List<StoredSecurityCheck> failedChecks,
            List<String> systemPriorityClasses,
            boolean externalIps,
            List<String> namespaceLabels,
            List<String> namespaceAnnotations,
            boolean privilegedNamespace) {

        static StoredPrivileges of(Privileges privileges) {
            return new StoredPrivileges(
                    map(privileges.failedChecks(), StoredSecurityCheck::of),
                    privileges.systemPriorityClasses(),
                    privileges.externalIps(),
                    privileges.namespaceLabels(),
                    privileges.namespaceAnnotations(),
                    privileges.privilegedNamespace());
        }

        Privileges toDomain() {
            return new Privileges(
                    map(failedChecks, StoredSecurityCheck::toDomain),
                    systemPriorityClasses,
                    externalIps,
                    namespaceLabels,
                    namespaceAnnotations,
                    privilegedNamespace);
        }
    }

    enum StoredSecurityCheck {
        APP_ARMOR_PROFILE,
        CAPABILITIES_BASELINE,
        HOST_NAMESPACES,
        HOST_PATH_VOLUMES,
        HOST_PORTS,
        HOST_PROBES_AND_HOST_LIFECYCLE,
        PRIVILEGED,
        PROC_MOUNT,
        SE_LINUX_OPTIONS,
        SECCOMP_PROFILE_BASELINE,
        SYSCTLS,
        WINDOWS_HOST_PROCESS,
        ALLOW_PRIVILEGE_ESCALATION,
        CAPABILITIES_RESTRICTED,
        RESTRICTED_VOLUMES,
        RUN_AS_NON_ROOT,
        RUN_AS_USER,
        SECCOMP_PROFILE_RESTRICTED;

        static StoredSecurityCheck of(PodSecurityCheck value) {
            return switch (value) {
                case APP_ARMOR_PROFILE -> APP_ARMOR_PROFILE;
                case CAPABILITIES_BASELINE -> CAPABILITIES_BASELINE;
                case HOST_NAMESPACES -> HOST_NAMESPACES;
                case HOST_PATH_VOLUMES -> HOST_PATH_VOLUMES;
                case HOST_PORTS -> HOST_PORTS;
                case HOST_PROBES_AND_HOST_LIFECYCLE -> HOST_PROBES_AND_HOST_LIFECYCLE;
                case PRIVILEGED -> PRIVILEGED;
                case PROC_MOUNT -> PROC_MOUNT;
                case SE_LINUX_OPTIONS -> SE_LINUX_OPTIONS;
                case SECCOMP_PROFILE_BASELINE -> SECCOMP_PROFILE_BASELINE;
                case SYSCTLS -> SYSCTLS;
                case WINDOWS_HOST_PROCESS -> WINDOWS_HOST_PROCESS;
                case ALLOW_PRIVILEGE_ESCALATION -> ALLOW_PRIVILEGE_ESCALATION;
                case CAPABILITIES_RESTRICTED -> CAPABILITIES_RESTRICTED;
                case RESTRICTED_VOLUMES -> RESTRICTED_VOLUMES;
                case RUN_AS_NON_ROOT -> RUN_AS_NON_ROOT;
                case RUN_AS_USER -> RUN_AS_USER;
                case SECCOMP_PROFILE_RESTRICTED -> SECCOMP_PROFILE_RESTRICTED;
            };
        }

        PodSecurityCheck toDomain() {
            return inverse(this, PodSecurityCheck.values(), StoredSecurityCheck::of);
        }
    }
}
