package dev.federation.server.release;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** The public API of federation-api: its client and REST records, and whatever their signatures name. */
final class JavaApi {
    private static final String BASE = "dev.federation.api.";
    /** Only the client makes these, from replies, so their constructors may gain parameters. */
    private static final Pattern REPLIES = Pattern.compile(Pattern.quote(BASE) + "(rest\\..*|wire\\.PodStatus"
            + "|client\\.(IssuedToken|TokenSummary|WaitResult|WorkloadEvent))");

    private JavaApi() {}

    /** Class files by class name. */
    static Map<String, byte[]> classes() throws IOException {
        Map<String, byte[]> classes = new TreeMap<>();
        for (JavaClass type : new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages("dev.federation.api")) {
            if (List.of(BASE + "client", BASE + "rest").contains(type.getPackageName())) {
                add(type, classes);
            }
        }
        return classes;
    }

    /** The same classes give the same bytes. */
    static Path write(Map<String, byte[]> classes, Path jar) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(jar))) {
            for (Map.Entry<String, byte[]> type : classes.entrySet()) {
                ZipEntry entry = new ZipEntry(fileOf(type.getKey()));
                entry.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
                zip.putNextEntry(entry);
                zip.write(type.getValue());
            }
        }
        return jar;
    }

    /** What japicmp finds that would stop a program from linking or from compiling. */
    static List<String> breaks(Path earlier, Path now) {
        List<String> breaks = new ArrayList<>();
        for (JApiClass type : new JarArchiveComparator(new JarArchiveComparatorOptions())
                .compare(new JApiCmpArchive(earlier.toFile(), "earlier"), new JApiCmpArchive(now.toFile(), "now"))) {
            String name = type.getFullyQualifiedName();
            note(name, type, breaks);
            note(name, type.getSuperclass(), breaks);
            type.getInterfaces().forEach(implemented -> note(name, implemented, breaks));
            type.getFields().forEach(field -> note(name + "." + field.getName(), field, breaks));
            for (var method : type.getMethods()) {
                Stream.concat(Stream.of(method, method.getReturnType()), method.getParameters().stream())
                        .forEach(part -> note(name + "." + method.getName(), part, breaks));
            }
            if (!REPLIES.matcher(name).matches()) {
                type.getConstructors().forEach(constructor -> note(name, constructor, breaks));
            }
        }
        return breaks;
    }

    private static void note(String name, JApiCompatibility part, List<String> breaks) {
        part.getCompatibilityChanges().stream()
                .filter(change -> !change.isBinaryCompatible() || !change.isSourceCompatible())
                .forEach(change -> breaks.add(name + ": " + change.getType()));
    }

    private static void add(JavaClass type, Map<String, byte[]> classes) throws IOException {
        if (!type.getName().startsWith(BASE) || !isPublic(type) || classes.containsKey(type.getName())) {
            return;
        }
        try (InputStream file = JavaApi.class.getResourceAsStream("/" + fileOf(type.getName()))) {
            classes.put(type.getName(), file.readAllBytes());
        }
        for (JavaClass named : type.getMembers().stream()
                .filter(JavaApi::isPublic)
                .flatMap(member -> member.getAllInvolvedRawTypes().stream())
                .toList()) {
            add(named, classes);
        }
    }

    private static boolean isPublic(HasModifiers element) {
        return element.getModifiers().contains(JavaModifier.PUBLIC);
    }

    private static String fileOf(String className) {
        return className.replace('.', '/') + ".class";
    }
}
