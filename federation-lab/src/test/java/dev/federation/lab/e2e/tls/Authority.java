package dev.federation.lab.e2e.tls;

import dev.federation.lab.process.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** A private CA, made by openssl, and one certificate from it for 127.0.0.1. */
public record Authority(Path directory) {
    public static Authority create(Path directory) throws IOException {
        Authority authority = new Authority(Files.createDirectory(directory));
        String request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 ";
        authority.openssl(request + "-subj /CN=" + directory.getFileName() + " -keyout ca.key -out ca.pem");
        authority.openssl(request + "-subj /CN=server -CA ca.pem -CAkey ca.key -keyout tls.key -out tls.crt"
                + " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE");
        return authority;
    }

    public Path caFile() {
        return directory.resolve("ca.pem");
    }

    /** For a server in this JVM. */
    public SSLContext identity() throws IOException, GeneralSecurityException {
        openssl("pkcs12 -export -in tls.crt -inkey tls.key -out tls.p12 -passout pass:test");
        char[] password = "test".toCharArray();
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(KeyStore.getInstance(directory.resolve("tls.p12").toFile(), password), password);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        return context;
    }

    /** As the kubelet updates a mounted Secret: the files are links through {@code ..data}, which is swapped. */
    void mountAt(Path mount) throws IOException {
        Path version = Files.createDirectories(mount.resolve(".." + directory.getFileName()));
        for (String name : List.of("tls.crt", "tls.key")) {
            Files.copy(directory.resolve(name), version.resolve(name));
            if (!Files.isSymbolicLink(mount.resolve(name))) {
                Files.createSymbolicLink(mount.resolve(name), Path.of("..data", name));
            }
        }
        Path link = Files.createSymbolicLink(mount.resolve("..data_tmp"), version.getFileName());
        Files.move(link, mount.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
    }

    private void openssl(String arguments) throws IOException {
        List<String> words = new ArrayList<>(List.of("env", "-C", directory.toString(), "openssl"));
        words.addAll(List.of(arguments.split(" ", -1)));
        Command.run(0, Map.of(), words);
    }
}
