package cli

import "github.com/spf13/cobra"

func calcCommand() *cobra.Command { return &cobra.Command{Use: "calc", Hidden: true} }
