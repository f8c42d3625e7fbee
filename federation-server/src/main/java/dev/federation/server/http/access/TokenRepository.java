package dev.federation.server.http.access;

import java.util.List;
import java.util.Optional;
import org.springframework.data.domain.Limit;
import org.springframework.data.repository.CrudRepository;

interface TokenRepository extends CrudRepository<StoredToken, String> {
    Optional<StoredToken> findBySecretHash(String secretHash);

    List<StoredToken> findByCluster(String cluster);

    List<StoredToken> findByIdGreaterThanOrderById(String after, Limit limit);
}
