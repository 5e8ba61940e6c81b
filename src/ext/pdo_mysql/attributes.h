// The attributes of the driver for MySQL. Pdo\Mysql names them, and so does PDO.
#pragma once

#include <cstdint>

namespace zou::pdo {

enum class MysqlAttribute : uint16_t {
    Buffers = 1000,
    LocalFiles,
    InitialQuery,
    Compresses,
    DirectQuery,
    CountsFoundRows,
    IgnoresSpace,
    TlsKey,
    TlsCertificate,
    TlsAuthority,
    TlsAuthorityFolder,
    TlsCiphers,
    ServerPublicKey,
    SeveralStatements,
    VerifiesServer,
    LocalFolder,
};

#define ZOU_MYSQL_ATTRIBUTES(X)                                                                                        \
    X(USE_BUFFERED_QUERY, MysqlAttribute::Buffers), X(LOCAL_INFILE, MysqlAttribute::LocalFiles),                       \
        X(INIT_COMMAND, MysqlAttribute::InitialQuery), X(COMPRESS, MysqlAttribute::Compresses),                        \
        X(DIRECT_QUERY, MysqlAttribute::DirectQuery), X(FOUND_ROWS, MysqlAttribute::CountsFoundRows),                  \
        X(IGNORE_SPACE, MysqlAttribute::IgnoresSpace), X(SSL_KEY, MysqlAttribute::TlsKey),                             \
        X(SSL_CERT, MysqlAttribute::TlsCertificate), X(SSL_CA, MysqlAttribute::TlsAuthority),                          \
        X(SSL_CAPATH, MysqlAttribute::TlsAuthorityFolder), X(SSL_CIPHER, MysqlAttribute::TlsCiphers),                  \
        X(SERVER_PUBLIC_KEY, MysqlAttribute::ServerPublicKey), X(MULTI_STATEMENTS, MysqlAttribute::SeveralStatements), \
        X(SSL_VERIFY_SERVER_CERT, MysqlAttribute::VerifiesServer),                                                     \
        X(LOCAL_INFILE_DIRECTORY, MysqlAttribute::LocalFolder)

} // namespace zou::pdo
